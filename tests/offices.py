"""A model, an inbox and a sorted folder, read in this process by the fake OCR engine."""

import shutil
from pathlib import Path

from fake_ocr import page
from serving import documents

import docsort

TAUGHT = ("bill", "letter")


class Office:
    """Plays the person. A scan's name says what it shows: `bill-3.png` is a page of the kind "bill"."""

    def __init__(self, root):
        self.root, self.inbox, self.tree = root, root / "inbox", root / "sorted"
        self.sorter = docsort.Sorter(root / "model", ocr="fake", jobs=0)

    def scan(self, *names, folder=None, words=()):
        """Put scans in the inbox, or in a folder of the sorted folder."""
        for name in names:
            kind, number = name.rsplit("-", 1)
            path = self.write(
                (self.tree / folder if folder else self.inbox) / f"{name}.png",
                page(kind, int(number), *words),
            )
        return path

    def write(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def sort(self, path=None, **options):
        """The place of each file afterwards."""
        filed = docsort.sort_files(self.sorter, path or self.inbox, self.tree, **options)
        return [each.destination and each.destination.relative_to(self.tree).as_posix() for each in filed]

    def learn(self):
        """What changed, by name. The plan must foretell it, and a second run must change nothing."""
        plan = self.sorter.plan(self.tree)
        done, self.notes = self.sorter.learn_folder(self.tree), " ".join(plan.notes)
        assert [(each.type, Path(each.path)) for each in done if each.change != "removed"] == plan.examples
        revision = self.sorter.model.revision()
        assert (self.sorter.learn_folder(self.tree), self.sorter.model.revision()) == ([], revision)
        return {Path(each.path).stem: "-" if each.change == "removed" else each.type for each in done}

    def move(self, old, new, how=shutil.move):
        """Move a file or a folder. `new` is a folder to put it in, if it ends in a slash."""
        (self.tree / new if new.endswith("/") else (self.tree / new).parent).mkdir(
            parents=True, exist_ok=True
        )
        how(self.tree / old, self.tree / new)

    def find(self, *words, **filters):
        return docsort.find(self.sorter, *words, into=self.tree, **filters)

    def names(self, *words, **filters):
        return sorted(Path(each.path or each.source).stem for each in self.find(*words, **filters))

    def one(self, name):
        [found] = [each for each in self.find() if Path(each.path).stem == name]
        return found

    def refile(self, name, type):
        [done] = docsort.refile(self.sorter, self.one(name).id, type, into=self.tree)
        assert (done.is_filed, done.error) == (True, None)

    def undo(self):
        return sorted(Path(each.path).stem for each in docsort.undo(self.sorter, into=self.tree))

    def taught(self):
        """The examples beyond the first ones."""
        examples = (each for own in self.sorter.types().values() for each in own)
        return {Path(each.name).stem: each.type for each in examples if each.name.endswith(".png")}

    def listing(self):
        return documents(self.tree)

    def holds(self, word):
        """The files under the sorted folder in which a word stands, in any case."""
        files = (path for path in self.tree.rglob("*") if path.is_file())
        return [path.name for path in files if word.lower().encode() in path.read_bytes().lower()]
