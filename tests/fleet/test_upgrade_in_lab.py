"""Today's package over that of the latest release, under systemd on an emulated server."""

from fleet.released import released_deb
from fleet.service import ESSENTIALS, set_paranoid, true_quantities
from fleet.tools import output, package
from lab.guest import boot

CONFIG = "/etc/pmu-exporter/pmu-exporter.yaml"
FLAGS = "/etc/default/pmu-exporter"
EDITS = """
collectors:
  memory: {granularity: channel}
  io: false
sets:
  mine: {events: [branches]}
"""


def series_of(page):
    return {(sample.name, frozenset(sample.labels.items())) for sample in page.samples
            if sample.name != "pmu_exporter_build_info"}


def test_an_upgrade_keeps_the_configuration_and_every_series(tmp_path):
    old, new = released_deb(), package("deb")
    (tmp_path / "edits.yaml").write_text(EDITS)
    with boot("icx", tmp_path, "--systemd") as guest:
        set_paranoid(guest, 3)
        guest.run(f"rm -f /usr/sbin/policy-rc.d && dpkg -i {old} && cat edits.yaml >>{CONFIG} && "
                  f"echo ARGS=--log.format=json >>{FLAGS} && systemctl restart pmu-exporter")
        edited = guest.run(f"cat {CONFIG} {FLAGS}")
        before = guest.measure(5).last
        assert before.select("pmu_exporter_build_info", version="0.1.0")

        # With no terminal, dpkg fails if it has to ask which of two configurations to keep.
        guest.run(f"dpkg -i {new}")
        assert guest.run(f"cat {CONFIG} {FLAGS}") == edited
        assert ESSENTIALS <= true_quantities(guest)
        after = guest.scrape()
        assert '"level":' in guest.run("journalctl -u pmu-exporter -n 10")
        assert guest.run("ls /var/lib/pmu-exporter").split() == ["history.db"]

    version = output("dpkg-deb", "--field", new, "Version").strip()
    assert after.select("pmu_exporter_build_info", version=version) and version != "0.1.0"
    print(len(series_of(before)), "series before, and", len(series_of(after)), "after")
    assert series_of(before) - series_of(after) == set()
    assert "io" not in after.reasons() and after.select("pmu_events_total", set="mine")
