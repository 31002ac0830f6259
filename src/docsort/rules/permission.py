"""Records and checks the user's permission to run a rule file's Python code.

The record is in the user's configuration folder, so nothing in a copied model folder can grant it.
"""

import hashlib
import io
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_config_path

from docsort import disk
from docsort.errors import RuleError
from docsort.rules.characteristics import Python
from docsort.rules.file import RuleFile, read_rules

VARIABLE = "DOCSORT_ALLOW_CODE"  # Holds allowed fingerprints, where no record can be kept.
_MODEL_RULES = "rules.toml"


@dataclass(frozen=True)
class RuleCode:
    """The code that a rule file can run, as it is on disk now."""

    rule_file: Path
    functions: tuple[str, ...]  # As the rule file names them.
    files: Mapping[Path, str]  # The SHA-256 of each Python file.
    fingerprint: str  # Of the rule file and those files. It does not depend on where their folder is.


def allow_code(path: str | os.PathLike[str]) -> RuleCode:
    """Allow the present code of a model folder or a rule file to run, and return what was allowed.

    The permission is this user's, for this path, and ends when the rule file or a Python file changes.
    """
    code = _read_code(read_rules(Path(path, _MODEL_RULES) if Path(path).is_dir() else Path(path)))
    if code.functions:
        try:
            record = _record_path(code.rule_file)
            disk.make_folder(record.parent, 0o700)
            with disk.draft(record.parent, io.BytesIO(code.fingerprint.encode()), 0o600) as draft:
                draft.replace(record)
        except (OSError, RuntimeError) as error:
            raise RuleError(
                f"{code.rule_file}: the permission cannot be saved ({error}). "
                f"Set {VARIABLE}={code.fingerprint} in docsort's environment instead."
            ) from error
    return code


def with_permission(rules: RuleFile, names: Iterable[str]) -> RuleFile:
    """Return the rules with the code of these characteristics ready to run, or raise RuleError."""
    wanted = {name: each for name in names if isinstance(each := rules.characteristics[name], Python)}
    if not wanted:
        return rules
    code, recorded = _read_code(rules), _recorded_fingerprint(rules.path)
    if code.fingerprint not in (recorded, *os.environ.get(VARIABLE, "").split()):
        functions = ", ".join(dict.fromkeys(each.python for each in wanted.values()))
        cause = (
            "the rules or the code changed after you allowed it" if recorded else "you have not allowed it"
        )
        arguments = ["--model", str(rules.folder)] if rules.path.name == _MODEL_RULES else [str(rules.path)]
        raise RuleError(
            f"{rules.path}: would run Python code ({functions}), but {cause}. "
            f"Read the code, and if you trust it, run `docsort rules allow {shlex.join(arguments)}`."
        )
    allowed = {name: each.with_allowed_files(code.files) for name, each in wanted.items()}
    return replace(rules, characteristics={**rules.characteristics, **allowed})


def permission_files(rules: RuleFile) -> list[Path]:
    """Return the files besides the rule file on which the permission depends: the code and the record."""
    files = _python_files(rules)
    if _functions(rules):
        with suppress(RuntimeError):
            files.append(_record_path(rules.path))
    return files


def _functions(rules: RuleFile) -> list[Python]:
    return [each for each in rules.characteristics.values() if isinstance(each, Python)]


def _read_code(rules: RuleFile) -> RuleCode:
    """Hash the rules' Python files. One that cannot be read is left out, and so cannot run."""
    files = {}
    fingerprint = hashlib.sha256(rules.sha256.encode())
    for path in _python_files(rules):
        with suppress(OSError), path.open("rb") as file:
            files[path] = hashlib.file_digest(file, "sha256").hexdigest()
            name = path.relative_to(rules.folder) if path.is_relative_to(rules.folder) else path
            fingerprint.update(os.fsencode(f"{name.as_posix()}\0{files[path]}"))
    functions = tuple(dict.fromkeys(each.python for each in _functions(rules)))
    return RuleCode(rules.path, functions, files, fingerprint.hexdigest())


def _python_files(rules: RuleFile) -> list[Path]:
    """Return the files that the rules name, and the modules and packages beside them."""
    named = {each.file for each in _functions(rules) if each.file}
    beside = (path for folder in {file.parent for file in named} for path in _modules(folder))
    return sorted(path for path in {*named, *beside} if path.is_file())


def _modules(folder: Path) -> Iterator[Path]:
    """Yield a folder's Python files and its packages'. A linked folder is left out, since it may loop."""
    yield from folder.glob("*.py")
    for init in folder.glob("*/__init__.py"):
        if not init.parent.is_symlink():
            yield from _modules(init.parent)


def _record_path(rule_file: Path) -> Path:
    """Return the file that holds a rule file's allowed fingerprint. Without a home, raise RuntimeError."""
    place = os.fsencode(rule_file.parent.resolve() / rule_file.name)
    return user_config_path("docsort", appauthor=False) / "allowed" / hashlib.sha256(place).hexdigest()


def _recorded_fingerprint(rule_file: Path) -> str | None:
    with suppress(OSError, RuntimeError, UnicodeError):
        return _record_path(rule_file).read_text("ascii")
    return None
