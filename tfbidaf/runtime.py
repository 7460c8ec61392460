"""Settings of the process that TensorFlow runs in."""

import ctypes
import os
import platform

import psutil

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8  # From glibc's malloc.h.


def cores() -> int:
    """The physical cores that this process may use."""
    count = psutil.cpu_count(logical=False) or 1
    return min(count, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else count


def keep_freed_memory() -> None:
    """Stops glibc from returning each step's buffers, whose pages would then fault in again."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_MMAP_MAX, 0), (_ARENA_MAX, 1), (_TRIM_THRESHOLD, 2**31 - 1)):
            ctypes.CDLL(None).mallopt(option, value)
