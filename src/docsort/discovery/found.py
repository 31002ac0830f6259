"""What discovery says about a pile."""

from dataclasses import dataclass
from pathlib import Path

from docsort.results import Result


@dataclass(frozen=True)
class Member:
    """One document, and the files that hold it: several if it has copies."""

    paths: tuple[Path, ...]
    likeness: float  # To the rest of its group, from 0 to 1.


@dataclass(frozen=True)
class Group:
    """Documents that seem to be of one type, with a suggested name."""

    name: str
    members: tuple[Member, ...]  # From the most typical to the least.
    folder: Path | None = None  # Where it was written. Loners share one, as they share a sheet.
    sheet: Path | None = None

    @property
    def paths(self) -> list[Path]:
        """All its files, with the copies."""
        return [path for member in self.members for path in member.paths]

    @property
    def loner(self) -> bool:
        """Whether it is one document only. Copies of one file show no type."""
        return len(self.members) == 1


@dataclass(frozen=True)
class Discovery:
    """The groups of a pile, and the files that are in none."""

    groups: tuple[Group, ...]  # Those with the most files first.
    blank: tuple[Path, ...] = ()
    failures: tuple[Result, ...] = ()  # Files that could not be read, or not be filed.
    kept: tuple[Path, ...] = ()  # Files that were in another type's folder already, where they still are.
