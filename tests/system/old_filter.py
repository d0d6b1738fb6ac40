"""old_filter.py ERRNO COMMAND... runs a command as RHEL 8's systemd would.

Version 239 has these calls in none of its sets, so a unit's filter answers them with ERRNO.
"""

import ctypes
import errno
import os
import sys

NEWER_CALLS = ["clone3", "close_range", "epoll_pwait2", "faccessat2", "futex_waitv", "openat2",
               "pidfd_open", "rseq"]
ALLOW, FAIL = 0x7fff0000, 0x00050000


def refuse_newer_calls(error: int) -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    for name in NEWER_CALLS:
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        assert seccomp.seccomp_rule_add(rules, FAIL | error, number, 0) == 0, name
    assert seccomp.seccomp_load(rules) == 0


if __name__ == "__main__":
    refuse_newer_calls(getattr(errno, sys.argv[1]))
    os.execv(sys.argv[2], sys.argv[2:])
