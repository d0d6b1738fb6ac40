# make-packages gives the version and the folder of staged files.
%global _binary_payload w9.gzdio
%global _build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
%global __os_install_post %{nil}

Name: pmu-exporter-events
Version: %{pmu_version}
Release: 1
Summary: The vendors' event and metric names for pmu-exporter
License: GPL-2.0-only
BuildArch: noarch

%description
Linux's lists of the hardware events and metrics of x86 and Arm processors.
With them, pmu-exporter takes the names that perf takes.

%install
cp -a %{staged}/. %{buildroot}

%files
%dir /usr/share/pmu-exporter
/usr/share/pmu-exporter/events
