"""Says which status and type a folder stands for."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from docsort.archive.documents import TRAYS, Document
from docsort.errors import UsageError
from docsort.names import composed, type_name, type_of_folder

TRAY_STATUSES = {folder: status for status, folder in TRAYS.items()}
# People put filings away under such names as 2026 or 2026-03, which make no type by a move.
_PERIOD = re.compile(r"(19|20)[0-9]{2}([-_. ][0-9]{2}){0,2}")


def top_of(folder: str) -> str:
    """Return the subfolder of the sorted folder that a folder is, or lies in."""
    return folder.partition("/")[0]


class Places:
    """Reads folders as trays and types. `folders` are all that the sorted folder has."""

    def __init__(self, types: Mapping[str, str], folders: Iterable[str]) -> None:
        self._types = types
        self._folded = {name.casefold(): type for name, type in types.items()}
        # A folder that holds types' folders, such as 2026/ or backup/, is no type itself.
        self._containers = {
            top_of(folder)
            for folder in folders
            if _PERIOD.fullmatch(folder)
            or any(
                composed(part).casefold() in self._folded or part in TRAY_STATUSES
                for part in folder.split("/")[1:]
            )
        }

    def tray(self, folder: str) -> str | None:
        """Return the status of the tray that a folder is, or lies in."""
        return TRAY_STATUSES.get(top_of(folder))

    def known_types(self, folder: str) -> list[str]:
        """Return the known types that are named along a folder's path. Below the top, case is ignored."""
        top, *below = composed(folder).split("/")
        named = [
            self._types.get(top),
            *(self._types.get(each) or self._folded.get(each.casefold()) for each in below),
        ]
        return [type for type in named if type]

    def says_the_same(self, document: Document, folder: str) -> bool:
        """Return whether a folder says the same of a document as the one that it is recorded in."""
        if not document.type:
            return self.tray(folder) == document.status
        is_beside = top_of(folder) == top_of(document.folder) and self.type(folder) == self.type(
            document.folder
        )
        return is_beside or document.type in self.known_types(folder)

    def is_new(self, folder: str) -> bool:
        """Return whether a folder lies in no known type's folder."""
        return not self.known_types(top_of(folder))

    def type(self, folder: str) -> str | None:
        """Return the known or new type that a folder stands for, if it can stand for one."""
        if folder.startswith("_"):
            return None
        if known := self.known_types(folder):
            return known[0]
        with suppress(UsageError):
            return None if top_of(folder) in self._containers else type_name(type_of_folder(top_of(folder)))
        return None
