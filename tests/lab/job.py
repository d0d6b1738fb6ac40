"""job.py CGROUP CPU SECONDS runs in the guest: a busy job whose cgroup lives as long as it does.

It prints the CPU seconds that the job had there, by the scheduler's own account.
"""

import os
import sys
import time
from pathlib import Path

cgroup, cpu, seconds = Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
step = cgroup / "step"
os.sched_setaffinity(0, {cpu})
step.mkdir(parents=True)
if os.fork() == 0:
    (step / "cgroup.procs").write_text("0")
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass
    os._exit(0)
os.wait()
print(int((cgroup / "cpu.stat").read_text().split()[1]) / 1e6)
step.rmdir()
cgroup.rmdir()
