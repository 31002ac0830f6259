"""Reads and validates a `rules.toml` file."""

import hashlib
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from docsort.errors import RuleError, UsageError
from docsort.evidence import Decision, Fusion, Thresholds
from docsort.names import type_name
from docsort.rules.characteristics import KINDS, Characteristic
from docsort.rules.messages import quoted, rule_error, suggestion, syntax_hint, validated
from docsort.rules.values import OneOrMore, Share, named

MAX_BYTES = 1_000_000  # Room for some thousands of types.


@dataclass(frozen=True)
class RuleFile:
    """A validated rule file: its characteristics, its types and its settings for deciding."""

    path: Path
    sha256: str  # Of the text that was read.
    characteristics: Mapping[str, Characteristic]
    has: Mapping[str, tuple[str, ...]]  # By type: the characteristics that it always has.
    may: Mapping[str, tuple[str, ...]]  # And those that it sometimes has.
    fusion: Fusion
    decision: Decision
    thresholds: Thresholds

    @property
    def folder(self) -> Path:
        """The absolute folder from which the file's paths start."""
        return self.path.absolute().parent

    @property
    def files(self) -> tuple[Path, ...]:
        """The paths of the logos and Python files that the rules name."""
        return tuple(dict.fromkeys(each.file for each in self.characteristics.values() if each.file))

    def prepared(self, names: Iterable[str]) -> RuleFile:
        """Return the rules with the files that these characteristics need checked or loaded."""
        ready = {name: self.characteristics[name].prepared(name) for name in names}
        return replace(self, characteristics={**self.characteristics, **ready})


class _File(BaseModel, extra="forbid"):
    characteristics: dict[str, Any] = Field({}, description="a table headed [characteristics]")
    types: dict[str, Any] = Field({}, description="a table headed [types]")
    decide: dict[str, Any] = Field({}, description="a table headed [decide]")


class _Type(BaseModel):
    model_config = ConfigDict(extra="forbid", title='a table such as { has = ["title"] }')
    has: OneOrMore[str] = Field((), description="a list of characteristics' names")
    may: OneOrMore[str] = Field((), description="a list of characteristics' names")


class _Decide(BaseModel, extra="forbid"):
    fusion: Annotated[Fusion, named("a fusion", {each.value: each for each in Fusion})] = Field(
        Fusion("evidence"), description=f"one of {', '.join(Fusion)}"
    )
    decision: Annotated[Decision, named("a decision", {each.value: each for each in Decision})] = Field(
        Decision("compromise"), description=f"one of {', '.join(Decision)}"
    )
    min_score: Share = Field(0.0, description="a number from 0 to 1")
    min_margin: Share = Field(0.0, description="a number from 0 to 1")
    min_ratio: float = Field(1.0, strict=True, ge=1, allow_inf_nan=False, description="a number from 1 up")


def read_rules(path: Path) -> RuleFile:
    """Read a rule file, or raise RuleError. It opens no other file, and runs none of the user's code."""
    text = _text(path)
    file = validated(_File, _tables(path, text), path)
    characteristics = {name: _characteristic(path, name, each) for name, each in file.characteristics.items()}
    types: dict[str, _Type] = {}
    for key, table in file.types.items():
        try:
            name = type_name(key)
        except UsageError as error:
            raise rule_error(path, ("types", key), str(error)) from None
        if name in types:
            raise rule_error(path, ("types", key), f"is the type {quoted(name)} again. Keep one of the two.")
        types[name] = _type(path, key, table, characteristics)
    if characteristics and not types:
        example = f"invoice = {{ has = [{quoted(next(iter(characteristics)))}] }}"
        raise rule_error(path, ["types"], f"no type is described. Add [types], and under it: {example}")
    decide = validated(_Decide, file.decide, path, "decide")
    return RuleFile(
        path,
        hashlib.sha256(text.encode()).hexdigest(),
        characteristics,
        {name: tuple(dict.fromkeys(each.has)) for name, each in types.items()},
        {name: tuple(dict.fromkeys(each.may)) for name, each in types.items()},
        decide.fusion,
        decide.decision,
        Thresholds(decide.min_score, decide.min_margin, decide.min_ratio),
    )


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES or not path.is_file():  # Opening a pipe would wait for ever.
            raise RuleError(f"{path}: is not an ordinary file of at most 1 MB. Name a rules.toml.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise RuleError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise RuleError(f"{path}: is not UTF-8 text. Save it again with the encoding UTF-8.") from None


def _tables(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RuleError(f"{path}: is not valid TOML: {error}. {syntax_hint(str(error), text)}") from None


def _characteristic(path: Path, name: str, table: object) -> Characteristic:
    key = ("characteristics", name)
    if not isinstance(table, dict):
        example = quoted(table if isinstance(table, str) else "Invoice")
        raise rule_error(path, key, f"should be a table such as {{ words = {example} }}.")
    kinds = [each for each in table if each in KINDS]
    if len(kinds) > 1:
        raise rule_error(path, key, f"is both {kinds[0]} and {kinds[1]}. Make a characteristic of each.")
    if kinds:
        return validated(KINDS[kinds[0]], table, path, *key)
    for each in table:
        if each not in ("region", "page"):
            raise rule_error(
                path, (*key, each), f"is not a kind of characteristic. {suggestion(each, KINDS)}"
            )
    raise rule_error(path, key, f"says nothing to measure. Add one of: {', '.join(KINDS)}.")


def _type(path: Path, key: str, table: object, known: Mapping[str, Characteristic]) -> _Type:
    described = validated(_Type, table, path, "types", key)
    for field, names in described:
        for name in names:
            if name not in known:
                hint = suggestion(name, known, "Describe it under [characteristics].")
                raise rule_error(
                    path, ("types", key, field), f"{quoted(name)} is not a characteristic. {hint}"
                )
            if field == "may" and name in described.has:
                raise rule_error(
                    path, ("types", key, field), f"{quoted(name)} is also in has. Keep it in one."
                )
    return described
