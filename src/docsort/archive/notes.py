"""Says which files of a sorted folder teach nothing, and why."""

from collections.abc import Sequence

from docsort.archive.documents import Document, Doubt
from docsort.archive.folder import SortedFolder
from docsort.names import counted, listed

_TEACH = "`docsort learn --type` learns whatever it is given."
_REASONS = {
    Doubt.WHOLESALE: "moving, merging or renaming a folder as a whole says nothing on each file. "
    f"To change a type's name, use `docsort rename`. {_TEACH}",
    Doubt.COPY: f"a copy of a filed document, such as a backup, is no decision on its type. {_TEACH}",
    Doubt.VERSION: f"it looks like an edit, a conversion or a conflicting copy of a filed document. {_TEACH}",
    Doubt.OWN_FOLDER: f"its folder is not a type's. {_TEACH}",
    Doubt.SEVERAL_TYPES: "the same file was put in several types' folders. Say which with `docsort refile`.",
}


def passed_over(folder: SortedFolder, forgotten: Sequence[Document]) -> list[str]:
    """Return a sentence for each kind of file that `learn` passes over. `forgotten` ones were unlearned."""
    archive, notes = folder.archive, []
    if inboxes := [name for name in folder.inboxes() if (folder.root / name).is_dir()]:
        notes.append(f"Passed over {listed(inboxes)}: docsort takes its input from there. {_TEACH}")

    def note(first: Document, count: int, reason: str) -> None:
        which = f"{counted(count, 'file')}, such as " * (count > 1) + str(archive.path_of(first))
        notes.append(f"Passed over {which}: {reason}")

    for doubt, reason in _REASONS.items():
        condition = "doubt = ? AND gone = 0 AND folder NOT GLOB '_*'"
        [count] = archive.column(f"SELECT count(*) FROM documents WHERE {condition}", doubt)
        for first in archive.documents(f"{condition} LIMIT 1", doubt):
            note(first, count, reason)
    if forgotten:
        note(forgotten[0], len(forgotten), f"what the model was told to forget stays forgotten. {_TEACH}")
    return notes
