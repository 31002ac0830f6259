"""The `docsort` command's process: its streams, Ctrl-C and its exit code."""

import io
import os
import signal
import sys

from docsort.errors import DocsortError

INTERRUPTED = "Interrupted. Nothing is lost. To go on, run the same command again."


def main() -> None:
    """Run the command, and turn its errors and Ctrl-C into a message and an exit code."""
    # The cores are for the workers, and threads gain nothing on matrices this small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # As for a script's background job.
        return _run()
    signal.signal(signal.SIGINT, _interrupt)
    try:
        return _run()
    finally:
        # Whatever the error: a library that is interrupted while it loads raises one of its own.
        if signal.signal(signal.SIGINT, signal.SIG_DFL) is signal.SIG_DFL:
            print(INTERRUPTED, file=sys.stderr)
            sys.exit(130)


def _interrupt(*_: object) -> None:
    """Stop tidily at the first Ctrl-C. A second one kills, which every command survives too."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


def _run() -> None:
    from docsort.cli.app import app
    from docsort.cli.output import say

    try:
        app(prog_name="docsort")
    except DocsortError as error:
        say(str(error))
        sys.exit(error.exit_code)
    except (OSError, UnicodeError) as error:
        say(f"Stopped: {error}. Check the permissions, the free space, and that the locale is UTF-8.")
        os._exit(2)  # A normal exit would try to flush a full standard output again.
