"""Makes a model's database anew from the example files and their labels."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

from docsort import disk
from docsort.errors import DamagedModelError, UsageError
from docsort.model import labels
from docsort.model.database import DATABASE, create_tables, example_files, explained, revise
from docsort.model.folder import ModelFolder

UNLABELLED = "unlabelled"


def rebuild(model: Path) -> tuple[int, int]:
    """Replace a damaged or lost database. Return how many examples have a label, and how many have none.

    Those with none move to the folder `unlabelled`. The others are read again when the model is next used.
    """
    try:
        ModelFolder(model).check()
    except DamagedModelError:
        pass
    else:
        ModelFolder(model).require()
        raise UsageError(f"{model}: is not damaged, so there is nothing to rebuild.")
    with explained(model), disk.locked(model), closing(sqlite3.connect(":memory:")) as db:
        create_tables(db)
        revise(db)
        labels.restore_memory(db, model)
        files, labelled = example_files(model), 0
        for file in files:
            if labels.restore_label(db, model, file.name):
                labelled += 1
            else:
                disk.make_folder(model / UNLABELLED, 0o700)
                file.replace(model / UNLABELLED / file.name)
        db.commit()
        (model / f"{DATABASE}-journal").unlink(missing_ok=True)
        with disk.draft(model, io.BytesIO(db.serialize()), 0o600) as draft:
            draft.replace(model / DATABASE)
    return labelled, len(files) - labelled
