"""The accel command beside Debian's pcm-accel."""

import re
import signal
import time

import pytest

from harness import EXPORTER
from harness.corpus import CORPUS, needs_corpus
from lab.accelerators import set_telemetry, telemetry
from lab.comparison import TOLERANCE
from lab.guest import boot

PCM_FILE = CORPUS / "pcm/opCode-6-143-accel.txt"
BANNER = 4  # Lines.
UNITS = {" ": 1, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
QUANTITIES = ["input_bytes", "output_bytes", "shared_requests", "dedicated_requests"]


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spr")
    (folder / "pcm-accel").symlink_to(EXPORTER)
    with boot("spr", folder, "--snc") as booted:
        yield booted


def layout(text):
    """The text after the banner, with each value and place replaced by a mark of its form."""
    lines = "\n".join(text.splitlines()[BANNER:])
    lines = re.sub(r"(?<=[|,])[ \d]{3}\d [ KMGT]", "<short>", lines)
    return re.sub(r"(?<=,)\d+(?=,|$)", "<whole>", lines, flags=re.MULTILINE)


def rows(text):
    """Each row's cells: its name, its place and its values."""
    return [re.split("[|,]", line.strip("|").lstrip()) for line in text.splitlines()
            if re.match(r"(\| )?[A-Z]{3}#", line)]


def bounds(cell):
    """The least and the most that a truncated value can stand for."""
    number, unit = re.fullmatch(r" *(\d+) ?([KMGT]?) *", cell).groups()
    return int(number) * UNITS[unit or " "], (int(number) + 1) * UNITS[unit or " "]


def distance(first, second):
    """Between two ranges, as a share."""
    return max(first[0] / second[1] - 1, second[0] / first[1] - 1, 0)


def medians(text):
    """By row and column. One stall of the emulator spoils an interval of pcm-accel's."""
    cells = {}
    for name, _, *values in rows(text):
        for column, value in enumerate(values):
            cells.setdefault((name.strip(), column), []).append(bounds(value))
    return {key: sorted(values)[len(values) // 2] for key, values in cells.items()}


def truth_of(guest, quantity):
    return [fact.value for fact in guest.truth.facts if fact.quantity == quantity]


def assert_true(guest, text, kind, quantities):
    cells = medians(text)
    assert len(cells) == 4 * len(quantities)
    worst = max(distance(cells[f"{kind.upper()}#{row}", column], (value, value))
                for column, quantity in enumerate(quantities)
                for row, value in enumerate(truth_of(guest, f"{kind}_{quantity}")))
    print(f"worst difference from the truth: {worst:.2%}")
    assert worst < TOLERANCE


@pytest.mark.parametrize("place", ["", "-numa"])
@pytest.mark.parametrize("form", ["", "-csv", "-csv -human-readable"])
@pytest.mark.parametrize("kind", ["dsa", "iaa"])
def test_layout_and_values_are_pcm_accels(guest, kind, form, place):
    arguments = f"-{kind} {form} {place} 2 -i=3 -silent"
    theirs = guest.run(f"/usr/sbin/pcm-accel {arguments}")
    ours = guest.run(f"./pcm-accel {arguments}")
    assert layout(ours) == layout(theirs)
    places = [int(row[1]) for row in rows(ours)]
    assert places == ([int(row[1]) for row in rows(theirs)] if place else [0, 0, 1, 1] * 3)
    assert_true(guest, ours, kind, QUANTITIES)
    worst = max(distance(value, medians(theirs)[key]) for key, value in medians(ours).items())
    print(f"worst difference from pcm-accel: {worst:.2%}")
    assert worst < TOLERANCE


def test_the_examples_of_pcms_manual_run_as_written(guest):
    assert len(rows(guest.run("./pcm-accel -iaa 1.0 -i=10"))) == 40
    for command, log in [("-iaa 0.5 -csv=test.log", "test.log"),
                         ("-iaa -csv -human-readable >out.log", "out.log")]:
        pid = guest.spawn(f"./pcm-accel {command}")
        for _ in range(120):
            time.sleep(1)
            if len(rows(guest.attempt(f"cat {log}").stdout)) >= 12:
                break
        assert guest.end(pid, signal.SIGINT) == 0
        assert_true(guest, guest.run(f"cat {log}"), "iaa", QUANTITIES)


def test_qat_gives_true_bytes_and_leaves_telemetry_as_found(guest):
    set_telemetry(guest, 1, "/sys/kernel/debug/qat_*75:00.0/telemetry/control")
    header, *lines = guest.exporter("accel", "-qat", "-csv", "-numa", "1", "-i=1").splitlines()
    assert header == ("Accelerator,NUMA Node,Inbound_BW(Bps),Outbound_BW(Bps),util_comp0(%),"
                      "util_decomp0(%),util_decomp1(%),util_decomp2(%),util_xlt0(%)")
    assert len(lines) == 4
    for number, line in enumerate(lines):
        wanted = [truth_of(guest, f"qat_{name}")[number]
                  for name in ("numa_node", "bw_in_bytes", "bw_out_bytes", "util_cpr")]
        wanted += truth_of(guest, "qat_util_dcpr")[3 * number:3 * number + 3]
        wanted.append(truth_of(guest, "qat_util_xlt")[number])
        assert line == ",".join([f"QAT#{number}", *(f"{value:.0f}" for value in wanted)])
    assert telemetry(guest) == ["0", "1", "0", "0"]
    set_telemetry(guest, 0)


@needs_corpus
def test_pcms_own_file_overstates_qat_as_pcm_does_and_says_so(guest):
    set_telemetry(guest, 1)
    done = guest.attempt(f"./pcm-accel -all -csv 1 -i=1 -evt={PCM_FILE}")
    assert "8.39 times" in done.stderr
    assert [row[0] for row in rows(done.stdout)][::4] == ["IAA#0", "DSA#0", "QAT#0"]
    overstated = int(rows(done.stdout)[8][2]) / truth_of(guest, "qat_bw_in_bytes")[0]
    assert overstated == pytest.approx(8.39, abs=0.01)
    set_telemetry(guest, 0)


@pytest.mark.parametrize("argument", ["--backend=direct",
                                      pytest.param(f"-evt={PCM_FILE}", marks=needs_corpus)],
                         ids=["direct", "file"])
def test_direct_access_and_pcms_file_give_the_same_table(guest, argument):
    assert_true(guest, guest.exporter("accel", "-iaa", "-csv", "2", "-i=1", argument), "iaa",
                QUANTITIES)
