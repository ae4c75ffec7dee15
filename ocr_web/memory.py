"""Return freed memory to the operating system, so that a server shrinks after a large job."""

import ctypes
import gc
import time

EVERY_SECONDS = 10
# A process that used less of a core than this is idle.
IDLE_SHARE = 0.05


def release_when_idle() -> None:
    """Loop for ever, and trim the heap whenever the process goes idle after some work.

    This is needed only with glibc, which otherwise keeps freed memory. Elsewhere it returns at
    once.
    """
    if not (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        return
    has_worked = True
    while True:
        before = time.process_time()
        time.sleep(EVERY_SECONDS)
        if time.process_time() - before > IDLE_SHARE * EVERY_SECONDS:
            has_worked = True
        elif has_worked:
            gc.collect()
            trim(0)
            has_worked = False
