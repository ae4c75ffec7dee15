"""Give freed memory back to the system, so that a server is small again after large work."""

import ctypes
import gc
import time

EVERY_SECONDS = 10
# A process that used less of a core than this is idle.
IDLE_SHARE = 0.05


def release_when_idle() -> None:
    """Runs for ever with glibc, which keeps freed memory for later use unless it is asked."""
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
