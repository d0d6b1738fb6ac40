"""What a guest boots from: its initramfs, and the command lines of its kernel and of QEMU."""

import os
import shlex
import socket
import subprocess
from argparse import Namespace
from pathlib import Path

from emulator.host import arm
from emulator.host.kernel import Kernel
from emulator.host.system import ROOT

MEMORY_MIB = 2048

# QEMU's processor for each machine. The model edits what it says through CPUID.
X86_MACHINES = {
    "icx": "Icelake-Server,family=6,model=106,stepping=6,level=0x1b,ucode-rev=0xd0003f5",
    "clx": "Cascadelake-Server,family=6,model=85,stepping=7,level=0x16,ucode-rev=0x5003707",
    "hsx": "Haswell-noTSX,family=6,model=63,stepping=2,level=0xf,ucode-rev=0x49",
    "spr": "Icelake-Server,family=6,model=143,stepping=8,level=0x20,ucode-rev=0x2b000620",
    "gnr": "Icelake-Server,family=6,model=173,stepping=1,level=0x20,ucode-rev=0x10003d0",
    "zen3": "EPYC-Milan,family=25,model=1,stepping=1,ucode-rev=0xa0011d5",
    "zen4": "EPYC-Milan,family=25,model=17,stepping=1,xlevel=0x80000022,ucode-rev=0xa101148",
    "zen5": "EPYC-Milan,family=26,model=2,stepping=1,xlevel=0x80000022,ucode-rev=0xb00215a",
}
# Both have the Neoverse V2, by arch/arm64/include/asm/cputype.h.
ARM_MACHINES = {"grace": "neoverse-n1,midr=0x410fd4f0", "graviton": "neoverse-n1,midr=0x410fd4f1"}
MACHINES = X86_MACHINES | ARM_MACHINES


def kernel_for(machine: str, version: str) -> Kernel:
    return Kernel(version, "arm64" if machine in ARM_MACHINES else "x86")


def cpio(files: dict[str, tuple[int, bytes]]) -> bytes:
    """An archive in the "newc" format; files maps each name to (mode, content)."""
    archive = bytearray()
    for inode, (name, (mode, content)) in enumerate([*files.items(), ("TRAILER!!!", (0, b""))], 1):
        fields = (inode, mode, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name) + 1, 0)
        header = b"070701" + b"".join(b"%08x" % field for field in fields) + name.encode() + b"\0"
        for part in header, content:
            archive += part
            archive += bytes(-len(archive) % 4)
    return bytes(archive)


def initramfs(args: Namespace) -> bytes:
    is_arm = args.machine in ARM_MACHINES
    busybox = (arm.programs() if is_arm else Path("/")) / "bin/busybox"
    path = "/usr/bin" if is_arm else os.environ.get("PATH", "/usr/bin")
    settings = {"directory": os.getcwd(), "systemd": args.systemd, "lockdown": args.lockdown,
                "near_wrap": args.near_wrap and round(args.wrap_after * 1000),
                "forward": bool(args.port), "arm": is_arm}
    assignments = "".join(f"{name}={shlex.quote(str(value or ''))}\n"
                          for name, value in settings.items())
    environment = ["HOME=/root", "USER=root", "LANG=C.UTF-8", f"LAB_MACHINE={args.machine}",
                   f"PATH={path}:/usr/sbin:/sbin", *args.env]
    command = "exec /usr/bin/env -i " + shlex.join(environment + args.command)
    directory, program = 0o040755, 0o100755
    files = {
        "bin": (directory, b""),
        "bin/busybox": (program, busybox.read_bytes()),
        "init": (program, (ROOT / "guest/init").read_bytes()),
        "proc": (directory, b""),
        "lab": (directory, b""),
        "lab/settings": (program, os.fsencode(assignments)),
        "lab/command": (program, os.fsencode(command)),
    }
    for name in ("run", "lab.service", "relay.py"):
        files["lab/" + name] = (0o100644, (ROOT / "guest" / name).read_bytes())
    return cpio(files)


def kernel_options(args: Namespace) -> list[str]:
    options = [
        *(["console=ttyAMA0"] if args.machine in ARM_MACHINES else
          ["console=ttyS0", "tsc=reliable", "no_timer_check", "pci=lastbus=0"]),
        "panic=-1", "oops=panic",
        "nmi_watchdog=0", "nosoftlockup", "rcupdate.rcu_cpu_stall_suppress=1",
        "rcupdate.rcu_expedited=1", "loglevel=7" if args.console else "loglevel=4",
        f"lab.machine={args.machine}", f"lab.seed={args.seed}", f"lab.cores={args.cores}",
        f"lab.threads={args.threads}", f"lab.nodes_per_socket={2 if args.snc else 1}", *args.append]
    if args.no_uncore_driver:
        options.append("initcall_blacklist=intel_uncore_init,amd_uncore_init")
    if args.no_umc_fix:
        options.append("lab.umc_fix=0")
    return options


def numa_options(cpus: int, nodes: int) -> list[str]:
    options = []
    for node in range(nodes):
        first, last = node * cpus // nodes, (node + 1) * cpus // nodes - 1
        options += ["-object", f"memory-backend-ram,id=ram{node},size={MEMORY_MIB // nodes}M",
                    "-numa", f"node,nodeid={node},cpus={first}-{last},memdev=ram{node}"]
    for a in range(nodes):
        for b in range(a + 1, nodes):
            same_socket = a * 2 // nodes == b * 2 // nodes
            options += ["-numa", f"dist,src={a},dst={b},val={11 if same_socket else 20}"]
    return options


def board_options(args: Namespace, scratch: Path) -> list[str]:
    """QEMU's name, and the processors and memory."""
    cpus = 2 * args.cores * args.threads
    # With a host thread each, virtual CPUs that wait for one another starve a small host.
    options = [
        kernel_for(args.machine, args.kernel).qemu, "-nodefaults", "-no-user-config",
        "-display", "none", "-nic", "none", "-no-reboot", "-accel", "tcg,thread=single",
        "-smp", f"{cpus},sockets=2,cores={args.cores},threads={args.threads}",
        "-m", str(MEMORY_MIB), *numa_options(cpus, 4 if args.snc else 2)]
    if args.machine in X86_MACHINES:
        return [*options, "-machine", "q35,smm=off,sata=off,smbus=off,i8042=off",
                "-cpu", MACHINES[args.machine] + ",hypervisor=off,svm=on,check=off"]
    options += ["-machine", "virt,gic-version=3,its=off", "-cpu", MACHINES[args.machine]]
    tree = scratch / "device-tree"
    subprocess.run([*options, "-machine", f"dumpdtb={tree}"], check=True, capture_output=True)
    arm.add_pmus(tree, args.machine, cpus)
    return [*options, "-dtb", str(tree)]


def qemu_command(args: Namespace, image: Path, scratch: Path,
                 ports: dict[str, socket.socket]) -> list[str]:
    command = [
        *board_options(args, scratch), "-kernel", str(image), "-initrd", str(scratch / "initramfs"),
        "-append", " ".join(kernel_options(args)), "-serial", f"file:{scratch / 'console'}",
        "-device", "virtio-serial-pci,addr=0x1,max_ports=8"]
    shares = {"root": "/,readonly=on", "directory": os.getcwd().replace(",", ",,")}
    if args.machine in ARM_MACHINES:
        shares["programs"] = str(arm.programs()).replace(",", ",,") + ",readonly=on"
    for slot, (tag, path) in enumerate(shares.items(), 2):
        command += ["-fsdev", f"local,id={tag},security_model=none,multidevs=remap,path={path}",
                    "-device", f"virtio-9p-pci,addr={slot},fsdev={tag},mount_tag={tag}"]
    for name, end in ports.items():
        command += ["-chardev", f"socket,id={name},fd={end.fileno()}",
                    "-device", f"virtserialport,chardev={name},name={name}"]
    return command
