# make-packages stages the files, and defines `staged` and `pmu_version`.
%global _binary_payload w9.gzdio
%global _build_id_links none
%global _build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
%global __os_install_post %{nil}
%global debug_package %{nil}

Name: pmu-exporter
Version: %{pmu_version}
Release: 1
Summary: Prometheus exporter for hardware counters
License: Apache-2.0
AutoReqProv: no
Requires: systemd
Recommends: pmu-exporter-events
Requires(post): systemd

%description
Serves memory bandwidth, socket-link and PCIe traffic, instructions per
cycle, power, temperatures and accelerator load as Prometheus metrics. It
needs no configuration, and does not run as root.

%install
cp -a %{staged}/. %{buildroot}

%post
systemd-sysusers pmu-exporter.conf
if [ "$1" -eq 1 ]; then
  systemctl --no-reload preset pmu-exporter.service >/dev/null 2>&1 || :
fi
if [ -d /run/systemd/system ]; then
  systemd-tmpfiles --create pmu-exporter.conf || :
  systemctl daemon-reload || :
  systemctl try-restart pmu-exporter.service || :
fi

%preun
if [ "$1" -eq 0 ]; then
  systemctl --no-reload disable pmu-exporter.socket pmu-exporter.service >/dev/null 2>&1 || :
  if [ -d /run/systemd/system ]; then
    systemctl stop pmu-exporter.socket pmu-exporter.service || :
  fi
fi

%postun
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || :
fi

%files
%defattr(-,root,root,-)
%dir /etc/pmu-exporter
%config(noreplace) /etc/pmu-exporter/pmu-exporter.yaml
%config(noreplace) /etc/default/pmu-exporter
/usr/bin/pmu-exporter
/usr/lib/systemd/system/pmu-exporter.*
/usr/lib/sysusers.d/pmu-exporter.conf
/usr/lib/tmpfiles.d/pmu-exporter.conf
/usr/share/bash-completion/completions/pmu-exporter
/usr/share/pmu-exporter
%doc /usr/share/doc/pmu-exporter
%doc /usr/share/man/man1/pmu-exporter.1.gz
