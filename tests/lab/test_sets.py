"""Users' groups and event files give true numbers, unchanged."""

import csv
import json
import re
import time

import pytest

from harness import EXPORTER, Prometheus
from harness.corpus import CORPUS, needs_corpus
from lab.comparison import SOCKETS, THREADS
from lab.guest import DEBUG, boot
from lab.stat_run import StatRun, true_rates

EXAMPLES = CORPUS / "examples"
EVENTS_2021 = EXAMPLES / "cascadelake-uncore-2021.json"


def assert_near(what, pairs):
    """`pairs` has each measured value with its true one."""
    off = {key: abs(got / true - 1) if true else abs(got) for key, (got, true) in pairs.items()}
    print(f"{what}: {len(off)} values, worst difference {max(off.values()):.2%}")
    assert {key: pairs[key] for key in off if off[key] > 0.03} == {}


def optane_bytes(total):
    read, written = total("pmm_read_bytes"), total("pmm_write_bytes")
    return {"PMM read bandwidth": read, "PMM write bandwidth": written,
            "PMM bandwidth": read + written}


def qpi_bytes(total):
    sent, received = total("link_tx_data_bytes"), total("link_rx_data_bytes")
    all_sent = sent + 8 * total("link_tx_non_data_flits")
    all_received = received + 8 * total("link_rx_non_data_flits")
    return {"QPI send data bandwidth": sent, "QPI send link bandwidth": all_sent,
            "QPI receive data bandwidth": received, "QPI receive link bandwidth": all_received,
            "QPI total bandwidth": all_sent + all_received}


@needs_corpus
@pytest.mark.parametrize("machine, file, unit, bandwidths", [
    ("clx", "optane-bandwidth-cascadelake.txt", "MBytes/s", optane_bytes),
    ("hsx", "qpi-links-haswell-ep.txt", "MByte/s", qpi_bytes),
], ids=["clx", "hsx"])
def test_an_example_group_gives_all_its_metrics(machine, file, unit, bandwidths, tmp_path):
    group = EXAMPLES / file
    lines = group.read_text().split("METRICS\n")[1].split("\n\n")[0].splitlines()
    titles = {" ".join(line.split()[:-1]) for line in lines}
    with boot(machine, tmp_path) as guest:
        stat = StatRun(guest, "-g", group)
        with guest.daemon("--collector.disable-defaults",
                          config=f"sets: {{mine: {{likwid_group: {group}}}}}"):
            span = guest.measure()
    assert titles <= stat.names
    assert len({name for name in span.last.names if name.startswith("pmu_mine_")}) == len(titles)
    assert span.last.reasons()["mine"] == "ok"

    shown, served = {}, {}
    for socket in SOCKETS:
        def total(quantity):
            return guest.truth.total(quantity, socket)

        for title, true in bandwidths(total).items():
            family = "pmu_mine_" + title.lower().replace(" ", "_") + "_bytes_total"
            shown[title, socket] = stat.mean(f"{title} [{unit}]", socket=socket) * 1e6, true
            served[title, socket] = span.rate(family, socket=socket), true
        clock = total("cycles") / total("ref_cycles") * total("tsc_hz")
        shown["clock", socket] = stat.mean("Clock [MHz]", socket=socket) * 1e6, clock
        served["clock", socket] = span.last.value("pmu_mine_clock_hertz", socket=socket), clock
    assert_near("stat -g", shown)
    assert_near("/metrics", served)


def rates_in_the_lab(guest, rows):
    """Each event's rate in each socket, by the encoding that the corpus expects."""
    boxes = {"uncore_cha": 28, "uncore_iio": 6, "uncore_irp": 6, "uncore_imc": 6}
    places = [(row, socket, box) for row in rows for socket in SOCKETS
              for box in range(boxes[row["pmu"]])]
    rates = {(row["event"], socket): 0 for row, socket, _ in places}
    answers = true_rates(guest, [
        f"{row['pmu'].removeprefix('uncore_')} {socket} {box} {row['config']} "
        f"{int(row['config1'], 0) << 32}" for row, socket, box in places])
    for (row, socket, _), rate in zip(places, answers, strict=True):
        rates[row["event"], socket] += rate
    return rates


@needs_corpus
def test_the_events_of_2021_count_at_their_rates(tmp_path):
    with open(CORPUS / "expected/clx.example.tsv") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t")
                if not row["event"].endswith(".TOTAL")]
    assert len(rows) == 17
    measured = {}
    with boot("clx", tmp_path) as guest:
        true = rates_in_the_lab(guest, rows)
        # Each third fits the counters, so nothing here is an estimate.
        for first in range(3):
            names = [row["event"] for row in rows[first::3]]
            stat = StatRun(guest, f"--catalog={EVENTS_2021}", "-e", ",".join(names))
            measured |= {(name, socket): stat.rate(name, socket=socket)
                         for name in names for socket in SOCKETS}
        # The installed catalog would supply the two events that this one lacks.
        alone = guest.attempt(f"PMU_EXPORTER_EVENTS= {EXPORTER} stat --catalog={EVENTS_2021} "
                              "--count=1 -e UNC_M_PMM_BANDWIDTH.TOTAL")
    assert_near("events", {key: (measured[key], rate) for key, rate in true.items()})
    assert_near("the opcode's misses", {socket: (
        measured["UNC_CHA_TOR_INSERTS.IA_MISS_DRD", socket],
        guest.truth.total("l3_load_misses", socket)) for socket in SOCKETS})
    assert alone.returncode == 1
    assert "UNC_M_PMM_RPQ_INSERTS and UNC_M_PMM_WPQ_INSERTS" in alone.stderr


@needs_corpus
def test_optane_bandwidth_reaches_prometheus_as_true_bytes(tmp_path):
    kinds = ["READ", "WRITE", "TOTAL"]
    config = json.dumps({"catalogs": [str(EVENTS_2021), str(CORPUS / "linux")],
                         "sets": {"pmm": {"events": [f"UNC_M_PMM_BANDWIDTH.{k}" for k in kinds]}}})
    with boot("clx", tmp_path) as guest, \
            guest.daemon("--collector.disable-defaults", config=config), \
            Prometheus(tmp_path, Prometheus.job(guest.port), interval="2s") as prometheus:
        prometheus.await_query("up == 1")
        time.sleep(16)
        # By the guest's clock, which is what the true rates go by.
        rates = {(kind, int(sample.labels["socket"])): sample.value for kind in kinds
                 for sample in prometheus.query(
                     f"rate(pmu_pmm_unc_m_pmm_bandwidth_{kind.lower()}_bytes_total[14s]) / on () "
                     'group_left rate(pmu_collector_enabled_seconds_total{collector="pmm"}[14s])')}
    pairs = {}
    for socket in SOCKETS:
        true = optane_bytes(lambda quantity: guest.truth.total(quantity, socket)).values()
        pairs |= {(kind, socket): (rates[kind, socket], rate) for kind, rate in zip(kinds, true)}
    assert_near("Prometheus", pairs)


ENABLE = 1 << 22
USER, KERNEL, INTERRUPT = 1 << 16, 1 << 17, 1 << 20
# A line of a group, then the unit, box, control and filter that the lab must show for it.
PROGRAMMED = [
    ("PMC0 L1D_REPLACEMENT", "cpu", 0, 0x151 | USER, 0),
    ("PMC1:KERNEL L2_LINES_IN_ALL", "cpu", 0, 0x1ff1 | USER | KERNEL, 0),
    ("PMC7:EDGEDETECT:INVERT:THRESHOLD=0x12 UOPS_RETIRED_SLOTS", "cpu", 0, 0x128402c2 | USER, 0),
    ("UBOX1:THRESHOLD=0x1f EVENT_MSG_VLW_RCVD", "ubox", 0, 0x1f000142, 0),
    ("CBOX0C0:STATE=0x40 LLC_LOOKUP_DATA_READ", "cha", 0, 0x1bc100004034, 0),
    ("CBOX18C1:MATCH0=0xc817fe TOR_INSERTS_IA_SPECITOM", "cha", 18, 0xc817fe00000135, 0),
    ("CBOX39C3:TID=0x3 REQUESTS_READS", "cha", 39, 0x80350, 3),
    ("WBOX0:OCC_INVERT:THRESHOLD=0x3 POWER_STATE_OCCUPANCY_CORES_C0", "pcu", 0, 0x43004080, 0),
    ("WBOX3:OCC_EDGEDETECT POWER_STATE_OCCUPANCY_CORES_C6", "pcu", 0, 0x8000c080, 0),
    ("MBOX7C3:EDGEDETECT:THRESHOLD=0x1 CAS_COUNT_WR", "imc", 10, 0x1043004, 0),
    ("M2M3C0 CMS_CLOCKTICKS", "m2m", 3, 0xc0, 0),
    ("QBOX2C2 TXL_FLITS_ALL_DATA", "upi", 2, 0xf02, 0),
    ("SBOX1C0:INVERT:THRESHOLD=0x2 CMS_CLOCKTICKS", "m3upi", 1, 0x28000c0, 0),
    ("TCBOX5C0:MASK0=0x81:MASK1=0x7 IIO_CLOCKTICKS", "iio", 5, 0x7081000000001, 0),
    ("IBOX3C1 IRP_CLOCKTICKS", "irp", 3, 0x01, 0),
    ("PBOX4C0 PCI_CLOCKTICKS", "m2pcie", 4, 0x01, 0),
]
REFUSED = {
    "-g L1D_REPLACEMENT:PMC0:ANYTHREAD": "the option 'anythread' cannot be set here",
    "-g L1D_REPLACEMENT:PMC2:IN_TRANS": "the option 'in_transaction' cannot be set here",
    "-g L1D_REPLACEMENT:PMC2:IN_TRANS_ABORTED": "'in_transaction_aborted' cannot be set here",
    "-e uncore_m2m/event=0x37,umask=0x10004/": "does not fit the 16 bits",
    "-e uncore_imc/config=0x100000f04/": "would silently drop bits 0x100000000",
    "-g IMC_READS_ALL:M2M3C0": "would silently drop bits 0x700000000",
    "-g TXL_FLITS_ALL_DATA:QBOX0C0:MATCH0=0x8": "would silently drop bits 0x800000000",
    "-g VOLTAGE_CORE:VTG0": "only direct access reaches VOLTAGE_CORE",
    "-g CORES_IN_C3:WBOX0FIX": "only direct access reaches CORES_IN_C3",
    "-g CORES_IN_P3:WBOX2FIX": "only direct access reaches CORES_IN_P3",
}


@pytest.fixture(scope="module")
def ice_lake(tmp_path_factory):
    with boot("icx", tmp_path_factory.mktemp("icx")) as guest:
        yield guest


def save_group(guest, lines):
    (guest.folder / "group.txt").write_text("\n".join(["EVENTSET", *lines]))
    return "group.txt"


def test_each_programmable_unit_and_option_reaches_its_register(ice_lake):
    group = save_group(ice_lake, [line for line, *_ in PROGRAMMED])
    text = ice_lake.exporter("stat", "-g", group, "-o", "/dev/null", "--", "cat",
                             f"{DEBUG}/running")
    running = {}
    for unit, socket, box, _, control, filter_, rate in map(str.split, text.splitlines()):
        if socket == "0" and (unit != "cpu" or box == "0"):
            bits = int(control, 0) & ~(ENABLE | INTERRUPT)
            running[unit, int(box), bits, int(filter_, 0)] = int(rate)
    assert set(running) == {tuple(place) for _, *place in PROGRAMMED}

    stat = StatRun(ice_lake, "-g", group, "--granularity=cpu")
    pairs = {}
    for line, *place in PROGRAMMED:
        written, event = line.split()
        counter, colon, options = written.partition(":")
        where = {"cpu": 0} if place[0] == "cpu" else {"socket": 0}
        pairs[line] = (stat.rate(event + colon + options, counter=counter, **where),
                       running[tuple(place)])
    assert_near("programmable units", pairs)


def test_what_sysfs_has_no_term_for_is_refused_by_name(ice_lake):
    for arguments, cause in REFUSED.items():
        done = ice_lake.attempt(f"{EXPORTER} stat --count=1 {arguments}")
        assert (done.returncode, cause in done.stderr) == (1, True), done


def fixed_counters(truth, socket):
    """Each counter with its event and its true rate."""
    def total(quantity):
        return truth.total(quantity, socket)

    def last_controller(quantity):
        return sum(truth.parts(quantity, socket)[channel] for channel in ("9", "10")) / 64

    slots = truth.parts("slots", socket)
    user = truth.parts("user_share", socket)
    categories = ["retiring", "bad_speculation", "frontend_bound", "backend_bound"]
    return {
        "FIXC0:KERNEL": ("INSTR_RETIRED_ANY", total("instructions")),
        "FIXC1:KERNEL": ("CPU_CLK_UNHALTED_CORE", total("cycles")),
        "FIXC2:KERNEL": ("CPU_CLK_UNHALTED_REF", total("ref_cycles")),
        "FIXC3": ("TOPDOWN_SLOTS", sum(slots[cpu] * user[cpu] for cpu in slots)),
        **{f"TMA{number}": (category.upper(), sum(
            slots[cpu] * user[cpu] * share
            for cpu, share in truth.parts(f"topdown_{category}", socket).items()))
           for number, category in enumerate(categories)},
        "PWR0": ("PWR_PKG_ENERGY", total("package_watts") * 2**32),
        "PWR1": ("PWR_PP0_ENERGY", total("cores_watts") * 2**32),
        "PWR3": ("PWR_DRAM_ENERGY", total("dram_watts") * 2**32),
        "UBOXFIX": ("UNCORE_CLOCKTICKS", total("uncore_clock_hz")),
        "MBOX7FIX": ("MBOX_CLOCKTICKS", total("dram_clock_hz") / 2),
        "WBOX1FIX": ("CORES_IN_C6", total("core_c6_residency") / THREADS * total("tsc_hz")),
        "WBOX3FIX": ("CORES_IN_P6", total("package_c6_residency") * total("tsc_hz")),
        "MDEV3C0": ("DDR_READ_BYTES", last_controller("dram_read_bytes")),
        "MDEV3C1": ("DDR_WRITE_BYTES", last_controller("dram_write_bytes")),
        "MDEV3C2": ("PMM_READ_BYTES", last_controller("pmm_read_bytes")),
        "MDEV3C3": ("PMM_WRITE_BYTES", last_controller("pmm_write_bytes")),
        "MDEV3C4": ("IMC_DEV_CLOCKTICKS", total("dram_clock_hz")),
        **{f"IBOX4PORT{port}": (f"IIO_BANDWIDTH_IN_PORT{port}",
                                truth.parts("iio_in_bytes", socket)[f"4.{port}"] / 32)
           for port in range(8)},
    }


def test_the_other_units_match_the_truth(ice_lake):
    truth = ice_lake.truth
    lines = [f"{counter} {event}" for counter, (event, _) in fixed_counters(truth, 0).items()]
    stat = StatRun(ice_lake, "-g", save_group(ice_lake, [*lines, "TMP0 TEMP_CORE"]))
    pairs = {}
    for socket in SOCKETS:
        for written, (event, rate) in fixed_counters(truth, socket).items():
            counter, colon, options = written.partition(":")
            name = event + colon + options
            pairs[counter, socket] = stat.rate(name, counter=counter, socket=socket), rate
        heat = truth.parts("core_celsius", socket).values()
        pairs["TMP0", socket] = stat.mean("TEMP_CORE", socket=socket), sum(heat) / len(heat)
    assert_near("fixed counters", pairs)


@pytest.mark.parametrize("group, compared", [
    ("MEM", 5), ("MEM_FREERUN", 5), ("UPI", 5), ("ENERGY", 6), ("TMA", 7)])
def test_an_installed_group_agrees_with_likwid(ice_lake, group, compared):
    if ice_lake.attempt("command -v likwid-perfctr").returncode != 0:
        pytest.skip("LIKWID is not installed")
    stat = StatRun(ice_lake, "-g", group, "--granularity=cpu", seconds=6)
    # The top-down register saturates if LIKWID leaves it unread for long.
    text = ice_lake.run(f"likwid-perfctr -M 0 -f -C 0,4 -O -g {group} "
                        f"-S {1 if group == 'TMA' else 6}s")
    pairs = {}
    for row in csv.reader(text.splitlines()):
        title = " ".join(row[0].split()) if row else ""
        # Volumes and times depend on the length of the run.
        if title in stat.names and re.search(r"^(CPI|IPC)$|\[(MHz|MBytes?/s|W|C|%)\]$", title):
            for socket, cpu in enumerate((0, 4)):
                where = {"socket": socket} if re.search(r"\[(MBytes?/s|W)\]", title) else \
                    {"socket": socket, "core": 0} if "[C]" in title else {"cpu": cpu}
                pairs[title, socket] = stat.mean(title, **where), float(row[1 + socket])
    assert len(pairs) == 2 * compared, text
    assert_near(group, pairs)


@needs_corpus
@pytest.mark.parametrize("tree, top_down", [
    ("linux", ["tma_retiring", "tma_bad_speculation", "tma_frontend_bound", "tma_backend_bound"]),
    ("perfmon", ["Retiring", "Bad_Speculation", "Frontend_Bound", "Backend_Bound"]),
], ids=["linux", "perfmon"])
def test_a_vendors_metrics_hold_for_each_socket(ice_lake, tree, top_down):
    def true_values(socket):
        def total(quantity):
            return ice_lake.truth.total(quantity, socket)

        slots = ice_lake.truth.parts("slots", socket)
        return {
            "cpi": total("cycles") / total("instructions"),
            "cpu_operating_frequency":
                total("cycles") / total("ref_cycles") * total("tsc_hz") / 1e9,
            "uncore_frequency": total("uncore_clock_hz") / 1e9,
            "memory_bandwidth_read": total("dram_read_bytes") / 1e6,
            "upi_data_transmit_bw": total("link_tx_data_bytes") / 1e6,
            "llc_demand_data_read_miss_latency":
                1e9 * total("llc_miss_latency_uncore_clocks") / total("uncore_clock_hz"),
            **{name: 100 / total("slots") * sum(
                share * slots[cpu] for cpu, share in ice_lake.truth.parts(
                    "topdown_" + name.lower().removeprefix("tma_"), socket).items())
               for name in top_down}}

    stat = StatRun(ice_lake, f"--catalog={CORPUS}/{tree}", "-m", ",".join(true_values(0)))
    assert_near(tree, {(name, socket): (stat.mean(name, socket=socket), true)
                       for socket in SOCKETS for name, true in true_values(socket).items()})
