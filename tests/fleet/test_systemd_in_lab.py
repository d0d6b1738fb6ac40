"""The packages under a real systemd, on emulated servers."""

import contextlib

import pytest

from fleet.service import (ESSENTIALS, await_reason, capabilities, opener_capabilities,
                           set_paranoid, true_quantities)
from fleet.tools import output, package
from harness import wait_for
from lab.guest import boot

CONFIG = "/etc/pmu-exporter/pmu-exporter.yaml"
DROP_INS = "/etc/systemd/system/pmu-exporter.service.d"
SHARE = "/usr/share/pmu-exporter"
INPUT = "pmu_accelerator_input_bytes_total"
LOCK = "/run/pmu-exporter/yield"


@contextlib.contextmanager
def server(machine, folder):
    with boot(machine, folder, "--systemd") as guest:
        # A host that is a container forbids packages to start services; a server does not.
        guest.run("rm -f /usr/sbin/policy-rc.d")
        try:
            yield guest
        finally:
            print(guest.attempt("journalctl --no-pager -n 200 -u 'pmu-*'").stdout)


def show(guest, name):
    return guest.run(f"systemctl show --value -p {name} pmu-exporter").strip()


def serving_capabilities(guest):
    return capabilities(guest, show(guest, "MainPID"))


def restart(guest, paranoid=2, config="", drop_ins=(), masked=()):
    """Leaves the service with these settings and no others."""
    set_paranoid(guest, paranoid)
    guest.run(f"systemctl stop pmu-exporter pmu-exporter.socket; rm -rf {DROP_INS}; "
              f"mkdir {DROP_INS}; echo '{config}' >{CONFIG}; " +
              "".join(f"ln -s {SHARE}/drop-ins/{name}.conf {DROP_INS}; " for name in drop_ins) +
              "".join(f"ln -s /dev/null {DROP_INS}/{name}.conf; " for name in masked) +
              "systemctl daemon-reload && systemctl start pmu-exporter")


def shorten_the_watchdog(guest):
    guest.run(f"printf '[Service]\\nWatchdogSec=8\\nRestartSec=1' >{DROP_INS}/quick.conf && "
              "systemctl daemon-reload && systemctl restart pmu-exporter")


class TestDebOnIceLake:
    @pytest.fixture(scope="class")
    def guest(self, tmp_path_factory):
        with server("icx", tmp_path_factory.mktemp("deb")) as booted:
            set_paranoid(booted, 3)
            booted.run(f"dpkg -i {package('deb')}")
            yield booted

    def test_a_plain_install_counts_at_debians_default_level(self, guest):
        assert (show(guest, "ActiveState"), show(guest, "UnitFileState")) == ("active", "enabled")
        assert ESSENTIALS <= true_quantities(guest)
        assert guest.run(f"stat -c %U /proc/{show(guest, 'MainPID')}") == "pmu-exporter\n"
        assert serving_capabilities(guest) == {"PERFMON"}
        assert opener_capabilities(guest) == {"PERFMON", "SYS_ADMIN"}
        assert guest.run("cat /proc/sys/kernel/perf_event_paranoid") == "3\n"

    @pytest.mark.parametrize("masked", [[], ["sys-admin"]])
    def test_at_level_2_nothing_keeps_sys_admin(self, guest, masked):
        restart(guest, masked=masked)
        assert guest.status("/-/ready") == 200, "systemctl start came back too early"
        assert ESSENTIALS <= true_quantities(guest)
        assert serving_capabilities(guest) == {"PERFMON"}
        assert opener_capabilities(guest) is None

    def test_level_3_needs_its_drop_in(self, guest):
        restart(guest, paranoid=3, masked=["sys-admin"])
        assert guest.scrape().reasons()["core"] == "permission_denied"

    def test_a_reload_takes_a_good_file_and_fails_on_a_bad_one(self, guest):
        restart(guest, paranoid=3)
        pid = show(guest, "MainPID")
        guest.run(f"echo 'collectors: {{core: {{granularity: cpu}}}}' >{CONFIG}")
        guest.run("systemctl reload pmu-exporter")
        wait_for(lambda: guest.scrape().select("pmu_cpu_cycles_total", cpu=7), "the new settings")

        guest.run(f"echo 'colectors: {{}}' >{CONFIG}")
        assert guest.attempt("systemctl reload pmu-exporter").returncode != 0
        wait_for(lambda: "a reload failed" in show(guest, "StatusText"), "the status")
        page = guest.scrape()
        assert page.value("pmu_exporter_config_last_reload_successful") == 0
        assert page.select("pmu_cpu_cycles_total", cpu=7)
        assert (show(guest, "MainPID"), show(guest, "ActiveState")) == (pid, "active")

    def test_the_watchdog_replaces_a_hung_daemon_and_only_that(self, guest):
        restart(guest)
        shorten_the_watchdog(guest)
        pid = show(guest, "MainPID")
        guest.run("sleep 20")
        assert show(guest, "MainPID") == pid
        guest.run(f"kill -STOP {pid}")
        wait_for(lambda: show(guest, "NRestarts") == "1" and show(guest, "SubState") == "running",
                 "a restart", 180)
        assert "Watchdog timeout" in guest.run("journalctl -u pmu-exporter")
        assert guest.scrape().reasons()["core"] == "ok"

    def test_a_connection_starts_the_service(self, guest):
        restart(guest, paranoid=3, drop_ins=["socket"])
        guest.run("systemctl stop pmu-exporter")
        assert guest.status("/-/healthy") == 200
        wait_for(lambda: show(guest, "ActiveState") == "active", "readiness")
        assert guest.scrape().reasons()["memory"] == "ok"
        assert serving_capabilities(guest) == {"PERFMON"}

    def test_direct_access_needs_its_drop_in_and_leaves_it_to_the_opener(self, guest):
        direct = ("collectors: {memory: {backend: direct, granularity: channel}, "
                  "interconnect: {backend: direct}, cache: {backend: direct}}")
        restart(guest, config=direct)
        assert guest.scrape().value("pmu_collector_up", collector="memory") == 0

        restart(guest, config=direct, drop_ins=["direct"], masked=["sys-admin"])
        # Through MMIO, PCI configuration space and MSRs.
        assert {"dram_read_bytes", "link_tx_data_bytes", "l3_load_misses"} <= true_quantities(guest)
        assert serving_capabilities(guest) == {"PERFMON"}
        assert opener_capabilities(guest) == {"PERFMON", "SYS_ADMIN", "SYS_RAWIO", "DAC_OVERRIDE"}

        shorten_the_watchdog(guest)
        guest.run(f"printf '[Service]\\nRestart=no' >{DROP_INS}/stay.conf; systemctl daemon-reload")
        assert any(counter[0] == "imc" for counter in guest.running())
        guest.run(f"kill -STOP {show(guest, 'MainPID')}")
        wait_for(lambda: show(guest, "ActiveState") == "failed", "the watchdog", 180)
        assert guest.running() == [], "the opener did not live to give the counters back"

    def test_the_lock_is_for_one_group_and_outlasts_a_restart(self, guest):
        restart(guest)
        nobody = "setpriv --reuid=65534 --regid=65534"
        assert guest.attempt(f"{nobody} --clear-groups flock {LOCK} true").returncode != 0
        holder = guest.spawn(f"{nobody} --groups=pmu-yield flock --no-fork {LOCK} sleep 600")
        await_reason(guest, "cache", "yielded")
        guest.run("systemctl restart pmu-exporter")
        assert guest.scrape().reasons()["cache"] == "yielded"
        guest.end(holder)
        await_reason(guest, "cache", "ok")

    def test_slurm_jobs_that_ask_have_the_counters_until_the_last_ends(self, guest):
        def slurm(script, job, constraints=""):
            guest.run(f"env -i SLURM_JOB_ID={job} SLURM_JOB_CONSTRAINTS='{constraints}' "
                      f"{SHARE}/slurm/{script}")

        restart(guest)
        slurm("prolog", 1, "no-hwperf")
        assert guest.scrape().reasons()["cache"] == "ok"
        slurm("prolog", 2, "icelake&hwperf")
        assert not any(counter[0] == "cha" for counter in guest.running())
        slurm("prolog", 3, "hwperf")
        for job in 1, 2:
            slurm("epilog", job)
        assert guest.scrape().reasons()["cache"] == "yielded"
        slurm("epilog", 3)
        await_reason(guest, "cache", "ok")

    def test_an_upgrade_keeps_the_configuration_and_a_purge_removes_it(self, guest):
        newer = guest.folder / "newer"
        output("dpkg-deb", "--raw-extract", package("deb"), newer)
        output("sed", "-i", "s/^Version: .*/&.1/", newer / "DEBIAN/control")
        output("dpkg-deb", "--root-owner-group", "-Znone", "--build", newer)

        restart(guest, config="collectors: {io: {enabled: false}}")
        guest.run("systemctl disable pmu-exporter")
        pid = show(guest, "MainPID")
        guest.run("dpkg -i newer.deb")
        assert show(guest, "MainPID") not in (pid, "0")
        assert show(guest, "UnitFileState") == "disabled"
        assert "io" not in guest.scrape().reasons()

        guest.run(f"rm -r {DROP_INS}; systemctl enable pmu-exporter; dpkg --remove pmu-exporter")
        assert guest.status("/-/healthy") == 0
        assert "enabled: false" in guest.run(f"cat {CONFIG}")
        guest.run("dpkg --purge pmu-exporter")
        assert guest.run("find /etc/systemd /etc/default /usr/lib/systemd/system "
                         "-name 'pmu-exporter*'; find /etc /run /usr/share /usr/bin -maxdepth 1 "
                         "-name 'pmu-exporter*'") == ""


class TestTarballAndRpmOnSapphireRapids:
    @pytest.fixture(scope="class")
    def guest(self, tmp_path_factory):
        with server("spr", tmp_path_factory.mktemp("static")) as booted:
            yield booted

    def test_the_tarball_installs_as_documented(self, guest):
        set_paranoid(guest, 3)
        set_up = "/usr/local/share/pmu-exporter/set-up-service"
        guest.run(f"tar -xf {package('tar.gz')} -C /usr/local --strip-components=1 && {set_up} && "
                  "systemctl enable --now pmu-exporter")
        assert ESSENTIALS <= true_quantities(guest)
        assert serving_capabilities(guest) == {"PERFMON"}

        guest.run(f"echo 'collectors: {{io: {{enabled: false}}}}' >{CONFIG}; {set_up}")
        assert "io" not in guest.scrape().reasons()
        guest.run(f"systemctl disable --now pmu-exporter && cd /usr/local && "
                  f"tar -tf {package('tar.gz')} | cut -d/ -f2- | xargs rm && rm {CONFIG}")

    def test_the_rpm_installs_and_keeps_the_configuration(self, guest):
        install = f"rpm --upgrade --nodeps --replacepkgs {package('rpm')}"
        guest.run(f"{install} && systemctl start pmu-exporter")
        assert ESSENTIALS <= true_quantities(guest)
        guest.run(f"echo 'collectors: {{io: {{enabled: false}}}}' >{CONFIG}; {install}")
        assert "enabled: false" in guest.run(f"cat {CONFIG}")

    def test_powercap_needs_its_drop_in(self, guest):
        guest.run("mount -t tmpfs none /sys/bus/event_source/devices/power")
        restart(guest)
        assert guest.scrape().reasons()["power"] == "permission_denied"
        restart(guest, drop_ins=["powercap"], masked=["sys-admin"])
        assert {"package_watts", "dram_watts"} <= true_quantities(guest)
        assert serving_capabilities(guest) == {"PERFMON"}
        guest.run("systemctl stop pmu-exporter")
        assert guest.run("stat -c '%G %a' /sys/class/powercap/*/energy_uj | uniq") == "root 400\n"

    def test_qat_needs_its_drop_in(self, guest):
        restart(guest)
        assert not guest.scrape().select(INPUT, kind="qat")
        restart(guest, drop_ins=["qat"], masked=["sys-admin"])
        wait_for(lambda: len(guest.scrape().select(INPUT, kind="qat")) == 4, "QAT")
        guest.run("sleep 3")  # Its totals run two seconds behind.
        assert guest.measure().rate(INPUT, kind="qat", socket=1) == pytest.approx(
            guest.truth.total("qat_bw_in_bytes", 1), rel=0.03)
        assert serving_capabilities(guest) == {"PERFMON", "DAC_READ_SEARCH"}

    def test_erasing_the_rpm_stops_the_service(self, guest):
        restart(guest)
        guest.run("rpm --erase pmu-exporter")
        assert guest.status("/-/healthy") == 0
        assert show(guest, "LoadState") == "not-found"
