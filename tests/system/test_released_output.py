"""What scripts and dashboards read from a release is still there. Outputs are only added to.

The files in tests/released hold what the release of recording format 1 gave for its five
recordings, with N for each number that depends on the moment. Never edit a line of them.
"""

import re

import pytest

from harness import ROOT, Daemon, run_exporter

MACHINES = ["clx", "hsx", "icx", "spr", "zen4"]
NUMBER = r"-?[0-9][0-9.e+-]*"


def replay(machine):
    return f"--replay={ROOT}/tests/recordings/{machine}.rec"


def printed(machine, *arguments):
    return run_exporter(*arguments, replay(machine), check=True).stdout


def page(machine):
    with Daemon(replay(machine)) as daemon:
        text = daemon.scrape().text
    text = re.sub(r"(?m)^# HELP (\S+) .*", r"# HELP \1", text)
    text = re.sub(r'version="[^"]*"', 'version="N"', text)
    return re.sub(rf"(?m)^([^#].*) {NUMBER}$", r"\1 N", text)


def stat_csv(machine):
    text = printed(machine, "stat", "--count=1", "--interval=0.2", "--format=csv")
    return re.sub(rf"(?m)^{NUMBER},(.*),(?:{NUMBER})?,", r"N,\1,N,", text)


def stat_json(machine):
    text = printed(machine, "stat", "--count=1", "--interval=0.2", "--format=json")
    return re.sub(rf'"(time|value)": (?:{NUMBER}|null)', r'"\1": N', text)


def events_tsv(machine):
    return printed(machine, "events", "--format=tsv")


def accel_csv(machine):
    text = printed(machine, "accel", "-all", "-csv", "-i=1", "0.2")
    rows = (line.split(",") for line in text.splitlines())
    return "".join(",".join(row[:2] + [re.sub(r"^\d+$", "N", field) for field in row[2:]]) + "\n"
                   for row in rows)


OUTPUTS = [*((page, machine) for machine in MACHINES), (stat_csv, "icx"), (stat_csv, "zen4"),
           (stat_json, "hsx"), (events_tsv, "spr"), (events_tsv, "zen4"), (accel_csv, "spr")]


@pytest.mark.parametrize("output, machine", OUTPUTS)
def test_every_released_line_is_still_given(output, machine):
    released = (ROOT / f"tests/released/{machine}.{output.__name__}.txt").read_text().splitlines()
    today = output(machine).splitlines()
    assert set(released) - set(today) == set()
    assert output is page or released[0] == today[0]
