"""Defines what a pool asks of an executor: calls, tasks and their ranks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, Protocol

from docsort.errors import DocumentError

CLOSED = "The workers were closed during a batch. Run the batch again."


class Rank(IntEnum):
    """Says which work is served first when all workers are busy."""

    AWAITED = 0  # By a person.
    USUAL = 1
    BULK = 2  # A batch's pages, behind which single documents should not wait.
    SPARE = 3


@dataclass(frozen=True)
class Call:
    """Holds what the items of one `Pool.map` share."""

    function: Callable[..., Any]
    state: object
    cwd: str
    seconds: float
    rank: Rank


class Task(Protocol):
    """Stands for one submitted item until its answer is taken."""

    size: int  # The bytes that it keeps on other machines.

    def wait(self) -> Any:
        """Return the answer, or the `DocumentError` in its place. Other errors are raised."""

    def cancel(self) -> None:
        """Drop the item. Work that has begun may still finish."""


class Executor(Protocol):
    """Runs items: in this process, in worker processes, or on a cluster."""

    jobs: int

    def submit(self, call: Call, item: object) -> Task:
        """Return the task that computes `call.function(call.state, item)`."""

    def close(self) -> None:
        """Release the processes or the connection."""


@dataclass
class FinishedTask:
    """Holds an answer that needed no worker."""

    answer: object
    size: int = 0

    def wait(self) -> Any:
        """Return the answer."""
        return self.answer

    def cancel(self) -> None:
        """Do nothing, since no work is left."""


def unexpected(error: BaseException) -> DocumentError:
    """Return the `DocumentError` that reports an exception which docsort did not raise on purpose."""
    return DocumentError(f"could not be processed ({type(error).__name__}: {error}). Please report this.")


def current_directory() -> str:
    """Return the current directory, or "" if it has been deleted."""
    with suppress(OSError):
        return str(Path.cwd())
    return ""
