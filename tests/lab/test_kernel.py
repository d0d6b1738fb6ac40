"""What the exporter makes of the real drivers' sysfs, permissions and faults."""

import pytest

from lab.comparison import SOCKETS, TOLERANCE, compare
from lab.guest import boot

PMUS = "/sys/bus/event_source/devices"
ONLY_PERFMON = ("setpriv --reuid=65534 --regid=65534 --clear-groups "
                "--inh-caps=+perfmon --ambient-caps=+perfmon")
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"


def plug_in_a_device(guest, root_bus, port_device):
    """The lab has no device behind a root port, so sysfs is made to list one."""
    path = f"pci{root_bus}/{root_bus}:{port_device:02x}.0/0000:9a:00.0"
    guest.run(f"mkdir -p /run/pci/list /run/pci/{path} && cd /run/pci/{path} && "
              "echo 0x15b3 >vendor && echo 0x101b >device && echo 0x020700 >class && "
              f"ln -s /run/pci/{path} /run/pci/list/0000:9a:00.0 && "
              "mount --bind /run/pci/list /sys/bus/pci/devices")


def test_peers_ports_and_power_limits_are_those_of_sysfs(tmp_path):
    with boot("icx", tmp_path) as guest:
        plug_in_a_device(guest, guest.run(f"cat {PMUS}/uncore_iio_2/die1").strip(), 4)
        with guest.daemon():
            page = guest.scrape()
        for socket in SOCKETS:
            for link in range(3):
                (sent,) = page.select("pmu_interconnect_transmit_bytes_total", socket=socket,
                                      link=link)
                # Linux 6.1 does not say where a link leads, and then nothing is guessed.
                mapping = f"cat {PMUS}/uncore_upi_{link}/die{socket}"
                peer = None if guest.kernel == "6.1" else guest.run(mapping).strip()[-1]
                assert sent.labels.get("peer_socket") == peer
            zone = guest.run(f"grep -lx package-{socket} /sys/class/powercap/*/name").strip()
            limit = guest.run(f"cat $(dirname {zone})/constraint_0_power_limit_uw")
            assert page.value("pmu_power_limit_watts", socket=socket) == int(limit) / 1e6
    assert page.value("pmu_io_port_info", socket=1, stack=2, port=2, device="0000:9a:00.0",
                      vendor_id="0x15b3") == 1


def test_links_that_the_kernel_binds_to_one_box_are_withheld(tmp_path):
    with boot("spr", tmp_path) as guest:
        with guest.daemon("--collector.disable-defaults", "--collector.interconnect"):
            page = guest.scrape()
        assert "backend: direct" in guest.log()
    assert page.reasons() == {"interconnect": "not_supported"}
    assert not any(name.startswith("pmu_interconnect") for name in page.names)


@pytest.mark.parametrize("machine", ["spr", "gnr"])
def test_powercap_gives_energy_where_perf_has_none(machine, tmp_path):
    with boot(machine, tmp_path) as guest:
        guest.run(f"mount -t tmpfs none {PMUS}/power")
        with guest.daemon("--collector.disable-defaults", "--collector.power"):
            found = compare(guest.measure(), guest.truth, machine)
    assert {"package_watts", "dram_watts", "platform_watts"} <= found


def test_the_platforms_energy_is_read_on_the_socket_that_has_it(tmp_path):
    with boot("gnr", tmp_path, "--append=lab.platform_socket=1") as guest, guest.daemon():
        span = guest.measure()
    (true,) = [fact.value for fact in guest.truth.facts if fact.quantity == "platform_watts"]
    assert len(span.last.select("pmu_energy_joules_total", domain="platform")) == 1
    assert span.rate("pmu_energy_joules_total", domain="platform", socket=1) == \
        pytest.approx(true, rel=TOLERANCE)


def test_cap_perfmon_is_enough_and_a_refusal_says_what_to_grant(tmp_path):
    with boot("icx", tmp_path) as guest:
        with guest.daemon(launcher=ONLY_PERFMON):
            found = compare(guest.measure(), guest.truth, "icx")
        assert {"instructions", "dram_read_bytes", "link_tx_data_bytes", "package_watts"} <= found

        for launcher, paranoid, advice in [(NOBODY, 2, "AmbientCapabilities=CAP_PERFMON"),
                                           (ONLY_PERFMON, 3, "kernel.perf_event_paranoid=2")]:
            guest.run(f"echo {paranoid} >/proc/sys/kernel/perf_event_paranoid")
            with guest.daemon(launcher=launcher):
                page = guest.scrape()
            assert page.reasons()["core"] == page.reasons()["memory"] == "permission_denied"
            assert not any(name.startswith(("pmu_cpu_", "pmu_memory_")) for name in page.names)
            assert advice in guest.log()
