"""Configuration files as people write and save them."""

import pytest
from harness import ROOT, Daemon, run_exporter

CLEAN = """\
collectors:
  memory:
    peak_bytes_per_second: 204.8e9
  io:
    enabled: false
"""

SAVED_ODDLY = {
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "no_last_newline": CLEAN.rstrip(),
    "comments": "# Größe\n" + CLEAN.replace("\n", "  # why\n\n"),
    "latin1_comment": ("# Größe\n" + CLEAN).encode("latin-1"),
    "document_marks": f"---\n{CLEAN}...\n",
    "indented": "".join("    " + line for line in CLEAN.splitlines(keepends=True)),
    "quoted": CLEAN.replace("204.8e9", '"204.8e9"').replace("false", "'false'"),
    "capitals": CLEAN.replace("false", "False"),
    "json": '{"collectors": {"memory": {"peak_bytes_per_second": 204800000000},\n'
            '"io": {"enabled": false}}}',
}

ALIAS_BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12))

# Each has the text, and what its one line of error must hold.
FAULTY = {
    "misspelt_key": ("\ncolectors: {}", ["config.yaml:2", "'collectors'"]),
    "misspelt_collector": ("collectors:\n  memroy: {}", ["config.yaml:2", "'memory'"]),
    "misspelt_value": ("collectors:\n  core:\n    granularity: cpus", ["config.yaml:3", "cpu"]),
    "misspelt_precision": ("collectors: {flops: {precisions: [doubel]}}", ["double"]),
    "no_precision": ("collectors: {flops: {precisions: []}}", ["config.yaml:1", "empty"]),
    "history_too_fine": ("history: {interval: 10ms}", ["config.yaml:1", "100ms"]),
    "history_in_megabytes": ("history: {max_bytes: 128MB}", ["config.yaml:1", "128MB"]),
    "history_adds_nothing_known": ("history: {add: [cores]}", ["config.yaml:1", "core"]),
    "repeated_key": ("log: {}\nlog: {}", ["config.yaml:2", "log"]),
    "no_unit": ("collectors: {core: {interval: 250}}", ["config.yaml:1", "250"]),
    "too_often": ("collectors: {core: {interval: 1ms}}", ["config.yaml:1", "10ms"]),
    "decimal_comma": (CLEAN.replace(".", ","), ["config.yaml:3", "204,8e9"]),
    "tab": ("collectors:\n\tcore: {}", ["config.yaml:2"]),
    "cut_off": ("collectors: {core: {", ["config.yaml:1"]),
    "list": ("- core\n- memory", ["config.yaml:1"]),
    "two_documents": ("log: {}\n---\nweb: {}", ["config.yaml", "document"]),
    "notepad_unicode": (CLEAN.encode("utf-16"), ["config.yaml", "UTF-16"]),
    "binary": (bytes(range(256)), ["config.yaml"]),
    "alias_bomb": (ALIAS_BOMB, ["config.yaml", "limit"]),
    "alias_loop": ("sets: &a {x: *a}", ["config.yaml:1", "alias"]),
    "deep": ("[" * 100_000, ["config.yaml", "limit"]),
    "huge": ("#" * (2 << 20), ["config.yaml", "limit"]),
}


@pytest.mark.parametrize("name", SAVED_ODDLY)
def test_an_oddly_saved_file_means_what_the_clean_one_does(config, machine, name):
    with Daemon(*machine.flags, config(SAVED_ODDLY[name])) as daemon:
        page = daemon.scrape()
    assert page.value("pmu_memory_peak_bytes_per_second", socket=0) == 204.8e9
    assert "io" not in page.reasons()


@pytest.mark.parametrize("text", ["", "\n", "\ufeff", "# Nothing yet.\n", "---\n", "collectors:\n"])
def test_an_empty_file_gives_the_defaults(config, machine, text):
    with Daemon(*machine.flags, config(text)) as daemon:
        assert {"core", "software", "memory", "io"} <= daemon.scrape().reasons().keys()


@pytest.mark.parametrize("command", ["check", "--web.listen-address=127.0.0.1:0"])
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_file_exits_1_with_its_place_and_cause(config, name, command):
    text, expected = FAULTY[name]
    run = run_exporter(command, config(text))
    assert run.returncode == 1
    (line,) = run.stderr.splitlines()
    assert len(line) < 500
    for words in expected:
        assert words in line


@pytest.mark.parametrize("path, cause", [("/dev/zero", "limit"), ("/", "directory")])
def test_what_is_no_file_is_refused(path, cause):
    run = run_exporter("check", f"--config.file={path}")
    assert run.returncode == 1
    assert cause in run.stderr


@pytest.mark.parametrize("name", ["flops", "throttling"])
def test_a_set_that_is_older_than_the_collector_of_its_name_still_works(name, tmp_path):
    file = tmp_path / "config.yaml"
    file.write_text(f"sets: {{{name}: {{events: [cpu/event=0xc0/]}}}}\n"
                    f"collectors: {{{name}: {{granularity: box}}}}")
    with Daemon(f"--config.file={file}", f"--replay={ROOT}/tests/recordings/icx.rec") as daemon:
        page = daemon.scrape()
    assert page.value("pmu_collector_status_info", collector=name, reason="ok") == 1
