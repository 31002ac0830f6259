"""Runs items in the calling process. Nothing isolates a crash, and no time limit applies."""

import threading
from dataclasses import dataclass
from typing import Any

from docsort.errors import DocsortError, DocumentError
from docsort.workers.tasks import Call, Task, unexpected

# PDFium and the OCR engines are not thread-safe, and all pools of a process share them.
_ONE_AT_A_TIME = threading.RLock()


class InProcessExecutor:
    """Runs each item in the thread that asks for its answer. Thread-safe."""

    jobs = 1

    def submit(self, call: Call, item: object) -> Task:
        """Return a task that runs when it is waited for."""
        return _Task(call, item)

    def close(self) -> None:
        """Do nothing, since there is no process to stop."""


@dataclass
class _Task:
    call: Call
    item: object
    size: int = 0

    def wait(self) -> Any:
        with _ONE_AT_A_TIME:
            try:
                return self.call.function(self.call.state, self.item)
            except DocumentError as error:
                return type(error)(*error.args)  # Its traceback and cause would keep the pages alive.
            except DocsortError:
                raise
            except Exception as error:
                return unexpected(error)

    def cancel(self) -> None:
        pass
