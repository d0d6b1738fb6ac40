"""The options of `lab`, and its smaller actions."""

import argparse
import os
import subprocess

from emulator.host import kernel
from emulator.host.boot import MACHINES, kernel_for
from emulator.host.run import run
from emulator.host.system import LAB, ROOT, install, say
from emulator.selftest import runner

TOOL_PACKAGES = ["linux-perf", "likwid", "pcm", "msr-tools", "systemd", "curl"]
DEFAULT_KERNEL = "6.12"
# With no machine named, selftest and dump take those that are checked under the kernel.
CHECKED = {"6.12": list(MACHINES), "6.1": ["icx", "zen4"]}


def add_run_options(p: argparse.ArgumentParser) -> None:
    p.add_argument("machine", choices=MACHINES)
    p.add_argument("--seed", type=int, default=0, help="draw a different workload")
    p.add_argument("--timeout", type=float, default=120, metavar="SECONDS",
                   help="limit, boot included (120)")
    p.add_argument("--systemd", action="store_true", help="boot systemd first")
    p.add_argument("--lockdown", action="store_true",
                   help="lock the kernel down, as Secure Boot does")
    p.add_argument("--no-uncore-driver", action="store_true",
                   help="leave the uncore without a kernel driver")
    p.add_argument("--no-umc-fix", action="store_true",
                   help="let AMD's memory controller counters stick at 2^48, as older drivers do")
    p.add_argument("--near-wrap", action="store_true",
                   help="start the counters just short of wrapping")
    p.add_argument("--wrap-after", type=float, default=3, metavar="SECONDS",
                   help="how far short (3)")
    p.add_argument("--snc", action="store_true", help="two NUMA nodes per socket")
    p.add_argument("--cores", type=int, default=2, choices=range(1, 17), metavar="N",
                   help="per socket (2)")
    p.add_argument("--threads", type=int, default=2, choices=(1, 2), help="per core (2; 1 on Arm)")
    p.add_argument("--port", action="append", default=[], metavar="HOST[:GUEST]",
                   help="forward this TCP port of 127.0.0.1 to the guest's loopback")
    p.add_argument("--env", action="append", default=[], metavar="NAME=VALUE",
                   help="for the command")
    p.add_argument("--append", action="append", default=[], metavar="OPTION", help="for the kernel")
    p.add_argument("--console", action="store_true", help="print the kernel's messages at the end")


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Runs a program on an emulated two-socket server "
                                                 "whose counters tick at known rates.")
    actions = parser.add_subparsers(dest="action", required=True)
    setup = actions.add_parser("setup", help="install the Debian packages and build the kernels")
    add_run_options(actions.add_parser(
        "run", help="boot a machine and run a command on it as root",
        usage="lab run MACHINE [options] -- COMMAND [ARGUMENT...]"))
    selftest = actions.add_parser("selftest",
                                  help="check the machines against perf, LIKWID and PCM")
    selftest.add_argument("--seed", type=int, default=0, help="draw a different workload")
    selftest.add_argument("--suite", action="append", choices=runner.SUITE_NAMES, metavar="NAME",
                          help="only this suite: %(choices)s")
    dump = actions.add_parser("dump", help="write the machines' sysfs trees to sysfs/")
    for p in setup, selftest, dump:
        p.add_argument("machines", nargs="*", metavar="MACHINE")
    for p in actions.choices.values():
        p.add_argument("--kernel", choices=kernel.VERSIONS,
                       default=os.environ.get("LAB_KERNEL") or DEFAULT_KERNEL,
                       help=f"the guest's Linux ($LAB_KERNEL, or else {DEFAULT_KERNEL})")

    split = words.index("--") if "--" in words else len(words)
    args = parser.parse_args(words[:split])
    args.command = words[split + 1:]
    if args.kernel not in kernel.VERSIONS:
        parser.error(f"LAB_KERNEL is {args.kernel}; there are: {' '.join(kernel.VERSIONS)}")
    for machine in set(getattr(args, "machines", [])) - set(MACHINES):
        parser.error(f"no machine {machine}; there are: {' '.join(MACHINES)}")
    return args


def dump(machine: str, version: str) -> None:
    guest = subprocess.run([LAB, "run", machine, "--kernel", version, "--timeout", "300", "--",
                            "python3", "-IS", ROOT / "guest/dump.py"],
                           stdout=subprocess.PIPE, check=True)
    name = machine if version == DEFAULT_KERNEL else f"{machine}-{version}"
    (ROOT / "sysfs" / f"{name}.txt").write_bytes(guest.stdout)


def main(words: list[str]) -> int:
    args = parse(words)
    if args.action == "run":
        return run(args)
    if args.action == "dump":
        for machine in args.machines or CHECKED[args.kernel]:
            dump(machine, args.kernel)
        return 0
    install(TOOL_PACKAGES)
    for each in sorted({kernel_for(machine, args.kernel)
                        for machine in args.machines or CHECKED[args.kernel]}):
        install(kernel.packages_for(each))
        say(f"ready: {kernel.image_of(each)}")
    if args.action == "setup":
        return 0
    return runner.main(args.machines or CHECKED[args.kernel], args.suite or runner.SUITE_NAMES,
                       args.kernel, args.seed)
