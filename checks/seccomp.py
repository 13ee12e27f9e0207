"""Runs a command that the kernel kills for any system call but those named, as systemd does a service.

Usage: seccomp.py read,write,... COMMAND [ARGUMENT...]
"""

import ctypes
import os
import sys

# From libseccomp's seccomp.h.
KILL_PROCESS = ctypes.c_uint32(0x80000000)
ALLOW = ctypes.c_uint32(0x7FFF0000)


def allow_only(names: list[str]) -> None:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(KILL_PROCESS))
    for name in names:
        number = library.seccomp_syscall_resolve_name(name.encode())
        # A call that this architecture lacks has a negative number.
        if number >= 0:
            status = library.seccomp_rule_add(context, ALLOW, number, 0)
            assert status == 0, f"{name}: {os.strerror(-status)}"
    status = library.seccomp_load(context)
    assert status == 0, os.strerror(-status)


if __name__ == "__main__":
    allow_only(sys.argv[1].split(","))
    os.execvp(sys.argv[2], sys.argv[2:])
