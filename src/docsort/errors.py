"""Errors that a user can act on. Each message names the cause and the way out."""


class DocsortError(Exception):
    """The base of every error that docsort raises on purpose."""

    exit_code = 2


class UsageError(DocsortError):
    """The request cannot be carried out as it was made."""


class ModelError(DocsortError):
    """The model folder is missing, damaged, too new, or cannot be written."""


class DamagedModelError(ModelError):
    """The model's database is damaged or lost."""


class RuleError(DocsortError):
    """A rule file has a mistake, or names a file that cannot be used."""


class EngineError(DocsortError):
    """The chosen OCR engine is missing or unusable."""


class ClusterError(DocsortError):
    """The Dask cluster cannot be reached, or its workers cannot do the work."""


class FolderError(DocsortError):
    """The hot folder or the sorted folder cannot be used."""


class GoneError(UsageError):
    """What the request names is not there, or no longer."""


class ConflictError(UsageError):
    """The request clashes with what somebody else did first."""


class DocumentError(DocsortError):
    """One file cannot be read or filed. A batch reports it and goes on."""

    exit_code = 1


class BlankError(DocumentError):
    """Every page of a document is blank."""


def unwritable(place: object, error: OSError) -> UsageError:
    """Return the error for a file or folder that cannot be written."""
    return UsageError(
        f"{place}: cannot be written ({error.strerror or error}). "
        "Check its permissions and the free space, or choose another place."
    )
