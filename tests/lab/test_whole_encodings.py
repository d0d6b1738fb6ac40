"""An event that we accept reaches its register whole, whichever bits it has."""

import json

import pytest

from lab.guest import SYSFS_DUMPS, boot

ENABLE = 1 << 22
CODE = 0x7e  # It has no special meaning and no constraint on any unit.


def fields(machine):
    """The bits of each field of `config`, for the first box of each programmable unit."""
    units = {}
    for line in (SYSFS_DUMPS / f"{machine}.txt").read_text().splitlines():
        path, _, text = line.partition("\t")
        if "/uncore_" not in path or "/format/" not in path or not text.startswith("config:"):
            continue
        pmu, _, term = path.split("/")[5:]
        if term == "event" or "free_running" in pmu or (pmu[-1].isdigit() and pmu[-2:] != "_0"):
            continue
        ranges = [part.split("-") for part in text.removeprefix("config:").split(",")]
        units.setdefault(pmu, {})[term] = sum(
            1 << bit for ends in ranges for bit in range(int(ends[0]), int(ends[-1]) + 1))
    return units


@pytest.mark.parametrize("machine, refused", [
    ("hsx", {"uncore_pcu"}), ("clx", {"uncore_pcu", "uncore_upi_0"}),
    ("icx", {"uncore_pcu", "uncore_m2m_0", "uncore_upi_0"}),
    ("spr", {"uncore_imc_0", "uncore_upi_0", "uncore_m3upi_0"})])
def test_no_bit_is_lost_on_the_way(machine, refused, tmp_path):
    # Two events for each unit: with every field full, and with only those of the lower half.
    events = {}
    for pmu, masks in fields(machine).items():
        full = lower = CODE
        for mask in masks.values():
            full |= mask
            lower |= mask if mask >> 32 == 0 else mask & 0xff00
        events |= {f"{pmu}/config={config:#x}/": (pmu, config) for config in (full, lower)}
    config = json.dumps({"sets": {"all": {"events": list(events)}}})
    with boot(machine, tmp_path) as guest, \
            guest.daemon("--collector.disable-defaults", config=config):
        counted = {sample.labels["event"] for sample in guest.scrape().select("pmu_events_total")}
        running = {(f"uncore_{unit}", int(control, 0) & ~ENABLE)
                   for unit, _, _, _, control, *_ in guest.running()}
    cut_short = {event for event in counted
                 if (events[event][0].removesuffix("_0"), events[event][1]) not in running}
    assert cut_short == set(), sorted(f"{unit} {bits:#x}" for unit, bits in running)
    assert {events[event][0] for event in set(events) - counted} == refused
