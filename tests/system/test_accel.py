"""The accel command as a process: its name, its exit status, and what it leaves behind."""

import signal
import subprocess
import threading

import pytest

from harness import EXPORTER, ROOT, run_exporter, wait_for
from harness.process import PATIENCE

REPLAY = f"--replay={ROOT}/tests/recordings/spr.rec"
DEVICE = "sys/bus/pci/devices/0000:6b:00.0"


@pytest.fixture
def control(machine):
    """The switch of a QAT device under Intel's driver, which moves 1e9 bytes a second."""
    files = {"vendor": "0x8086", "device": "0x4940", "numa_node": 0, "telemetry/control": "0",
             "telemetry/device_data": "sample_cnt 0"}
    for name, value in files.items():
        machine.write(f"{DEVICE}/{name}", value)
    folder = machine.folder / DEVICE / "telemetry"
    stop = threading.Event()

    def publish():
        samples = 0
        while not stop.wait(0.5):
            samples += 1
            (folder / "next").write_text(f"sample_cnt {samples}\nbw_in 8000\nutil_cpr0 40\n")
            (folder / "next").replace(folder / "device_data")

    firmware = threading.Thread(target=publish)
    firmware.start()
    yield folder / "control"
    stop.set()
    firmware.join()


def test_no_device_is_a_message_and_a_failure(machine):
    done = run_exporter(*machine.flags, "accel", "-dsa", "-silent")
    assert (done.returncode, done.stdout) == (1, "")
    assert "this machine has no DSA, IAA or QAT device" in done.stderr


def test_it_answers_to_pcm_accels_name_with_a_banner_of_that_length(tmp_path):
    (tmp_path / "pcm-accel").symlink_to(EXPORTER)

    def pcm_accel(*arguments):
        return subprocess.run([tmp_path / "pcm-accel", *arguments], capture_output=True, text=True,
                              timeout=PATIENCE)

    lines = pcm_accel("/csv", "0.1", "-i=2", REPLAY).stdout.splitlines()
    assert [line.split(",")[0] for line in lines[4:]] == [
        "Accelerator", "IAA#0", "IAA#1", "IAA#2", "IAA#3"] * 2
    assert pcm_accel("-h").returncode == pcm_accel("-nonsense").returncode == 1
    assert "-human-readable" in run_exporter("accel", "--help", check=True).stdout


def test_a_csv_file_is_truncated_and_a_bad_path_is_named(tmp_path):
    log = tmp_path / "test.log"
    log.write_text("old\n" * 1000)
    assert run_exporter("accel", "-all", "0.1", "-i=1", f"-csv={log}", REPLAY).stdout == ""
    assert [line[:4] for line in log.read_text().splitlines()] == [
        start for kind in ("IAA#", "DSA#", "QAT#") for start in ["Acce", *[kind] * 4]]
    done = run_exporter("accel", f"-csv={tmp_path}/no/file", REPLAY)
    assert done.returncode == 1 and "no/file" in done.stderr


def test_a_windows_file_works_and_its_titles_stay_text(tmp_path):
    file = tmp_path / "mine.txt"
    file.write_bytes("\ufeff ev_sel = 0x1, ev_cat=1 ,multiplier=32,hname=IAA,vname==1+1\r\n"
                     'ev_sel=2,ev_cat=1,hname=IAA,vname=a;"b"\r\n'.encode())
    done = run_exporter("accel", "--collector.disable-defaults", "-csv", "-csv-delimiter=;", "0.1",
                        "-i=1", f"-evt={file}", REPLAY)
    assert done.returncode == 0, done.stderr
    assert 'Accelerator;Socket;\'=1+1;"a;""b"""' in done.stdout.splitlines()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "a closed pipe"])
def test_telemetry_is_on_for_the_run_however_it_ends(machine, control, ending):
    with subprocess.Popen([EXPORTER, "accel", "-qat", "-csv", "0.2", "-i=300", *machine.flags],
                          stdout=subprocess.PIPE, text=True) as process:
        assert "QAT#0,0,1000000000,,40,,,,\n" in process.stdout
        assert control.read_text() == "1\n"
        if ending == "a closed pipe":
            process.stdout.close()
        else:
            process.send_signal(ending)
        assert process.wait(PATIENCE) == 0
    assert control.read_text() == "0\n"


@pytest.mark.parametrize("command, ending", [
    (["record", "new.rec", "--duration=5m"], signal.SIGTERM), (["check"], signal.SIGHUP),
    (["stat"], signal.SIGUSR1), (["stat"], "a closed pipe"),
    (["--web.listen-address=127.0.0.1:0"], signal.SIGUSR2)])
def test_every_command_switches_telemetry_off(machine, control, config, tmp_path, command, ending):
    flag = config("{default_collectors: false,"
                  " collectors: {accelerator: {enabled: true, enable_qat_telemetry: true}}}")
    with subprocess.Popen([EXPORTER, *command, flag, *machine.flags], stdout=subprocess.PIPE,
                          cwd=tmp_path) as process:
        wait_for(lambda: control.read_text() == "1\n", "telemetry", every=0.01)
        if ending == "a closed pipe":
            process.stdout.close()
        else:
            process.send_signal(ending)
        process.wait(PATIENCE)
    assert control.read_text() == "0\n"
