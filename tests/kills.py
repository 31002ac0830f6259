"""Killing an action at each of its steps on the disk."""

import os
import signal
import sys
import traceback
import warnings

STEPS = {"fsync", "mkdir", "unlink", "replace", "rename", "utime", "commit"}


def killed_at(step, action):
    """Run an action in a copy of this process, and kill that after so many steps. False if it ends first."""

    def countdown(frame, event, function):
        nonlocal step
        # A connection's `__exit__` is a commit.
        if event == "c_return" and (
            function.__name__ in STEPS or function.__qualname__ == "Connection.__exit__"
        ):
            step -= 1
            if step < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # About other tests' threads.
        child = os.fork()
    if not child:
        try:
            sys.setprofile(countdown)
            action()
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0
