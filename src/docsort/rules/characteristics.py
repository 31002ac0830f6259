"""Defines the kinds of characteristic that a rule file can state. Each is named by its first key."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from docsort.errors import DocumentError, RuleError
from docsort.features.barcodes import FORMATS
from docsort.rules.importing import import_allowed
from docsort.rules.messages import quoted, rule_error, suggestion
from docsort.rules.values import (
    WHOLE,
    Count,
    Length,
    OneOrMore,
    PageChoice,
    PaperSize,
    Pattern,
    Range,
    RegionBox,
    named,
)

if TYPE_CHECKING:
    from docsort.features.logo import Logo


class Characteristic(BaseModel):
    """Something that can be measured on a document, as one entry of a rule file states it."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    _source: Path
    _folder: Path  # Absolute, because a worker may have been started elsewhere.

    def model_post_init(self, context: Any, /) -> None:
        """Remember the rule file's path, which is the context of the validation."""
        self._source, self._folder = context, context.absolute().parent

    @property
    def identifies(self) -> bool:
        """Whether it is telling: an unrelated document is unlikely to have it too."""
        return isinstance(self, HasLogo | Words | Regex | Python)

    @property
    def file(self) -> Path | None:
        """The path of the other file that it needs, if any."""
        return None

    def prepared(self, name: str) -> Self:
        """Return the characteristic with its file checked or loaded. `name` is for error messages."""
        return self

    def _existing(self, file: Path, *key: str) -> Path:
        if not os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises where access is denied.
            others = (
                (each.name for each in file.parent.glob("*.*")) if os.access(file.parent, os.R_OK) else ()
            )
            hint = suggestion(file.name, others, "Give its path from the rule file's folder.")
            raise rule_error(self._source, ("characteristics", *key), f"{file} is missing. {hint}")
        return file


class OnPage(Characteristic):
    """A characteristic that is measured on a chosen page."""

    page: PageChoice = Field("first", description='a number from 1, "first", "last" or "any"')


class InRegion(OnPage):
    """A characteristic that is measured in a region of a chosen page."""

    region: RegionBox = Field(
        WHOLE, description='a name such as "top", or [left, top, right, bottom] from 0 to 1'
    )


def _path(text: str) -> str:
    if re.search(r"[\0-\x1f]", text):
        raise ValueError("holds a control character. Write the path with / or in single quotes.")
    return text


def _phrase(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError(f"{quoted(text)} has no letter or digit. Give words, or use regex to find signs.")
    return text


def _function(text: str) -> str:
    if not re.fullmatch(r"(.+\.py|\w+(\.\w+)*):\w+", _path(text)):
        raise ValueError('names no function. Write "checks.py:has_stamp" or "package.module:function".')
    return text


class HasLogo(InRegion):
    """A picture that appears on the page."""

    logo: Annotated[str, AfterValidator(_path)] = Field(description='a picture\'s path, such as "logo.png"')
    _picture: Logo | None = None

    @property
    def file(self) -> Path:
        """The path of the logo's picture."""
        return self._folder / self.logo

    def prepared(self, name: str) -> Self:
        """Return a copy that holds the loaded logo."""
        copy = self.model_copy()
        copy._picture = self.picture(name)
        return copy

    def picture(self, name: str) -> Logo:
        """Return the logo, read from its file unless it is loaded already."""
        if self._picture is not None:
            return self._picture
        from docsort.features.logo import Logo
        from docsort.reading.files import open_file
        from docsort.reading.images import ImageDecoder, is_image

        key = ("characteristics", name, "logo")
        try:
            with open_file(self._existing(self.file, *key[1:])) as file:
                if not is_image(file.read(1024)):
                    raise DocumentError("is not a picture. Save the logo as a PNG or JPEG file.")
                return Logo(ImageDecoder(file, self.file.stat().st_size).decode(0).pixels)
        except (DocumentError, ValueError) as error:
            raise rule_error(self._source, key, f"{self.file}: {error}") from error


class FontSize(InRegion):
    """The size of most of the text, in points."""

    font_size: Range[Length] = Field(description="a number of points, or a range such as [10, 12]")


class Barcode(InRegion):
    """A barcode of some format, whose value may have to match a pattern."""

    barcode: Annotated[str, named("a barcode format", FORMATS)] = Field(description='"any" or a format')
    pattern: Pattern | None = Field(None, description="a regular expression in single quotes")

    @property
    def identifies(self) -> bool:
        """Whether it is telling, which a barcode is only with a pattern."""
        return self.pattern is not None


class Words(InRegion):
    """A phrase, or any of several, in the text."""

    words: OneOrMore[Annotated[str, AfterValidator(_phrase)]] = Field(
        min_length=1, description="a phrase in quotes, or a list of phrases"
    )


class Regex(InRegion):
    """A match of a regular expression in the text."""

    regex: Pattern = Field(description="a regular expression in single quotes")


class PageSize(OnPage):
    """The size of the paper, either way round."""

    page_size: PaperSize = Field(description='a name such as "A4", or [width, height] in millimetres')


class PageCount(Characteristic):
    """The number of the file's pages, blank ones included."""

    page_count: Range[Count] = Field(description="a whole number from 1, or a range such as [2, 4]")


class Python(InRegion):
    """The value of a user's own function. It runs only with the user's permission."""

    python: Annotated[str, AfterValidator(_function)] = Field(description='like "checks.py:has_stamp"')
    _allowed_files: Mapping[Path, str] | None = None  # The SHA-256 of each. None until permission is checked.

    @property
    def file(self) -> Path | None:
        """The path of the function's file, or None if it is in an installed module."""
        module = self.python.rpartition(":")[0]
        return self._folder / module if module.endswith(".py") else None

    def prepared(self, name: str) -> Self:
        """Check that the function's file exists, and return the characteristic. No code runs."""
        if self.file:
            self._existing(self.file, name, "python")
        return self

    def with_allowed_files(self, files: Mapping[Path, str]) -> Self:
        """Return a copy whose code may run, as long as its files have these hashes."""
        copy = self.model_copy()
        copy._allowed_files = files
        return copy

    def module(self, name: str) -> ModuleType:
        """Import the module that holds the function. Without permission, raise RuleError."""
        if self._allowed_files is None:
            raise self.rule_error(name, f"{self.python} is not allowed to run. See `docsort rules allow`.")
        return import_allowed(self.file or self.python.rpartition(":")[0], self._allowed_files, self._folder)

    def rule_error(self, name: str, what: str) -> RuleError:
        """Return an error that names the rule file and this characteristic."""
        return rule_error(self._source, ("characteristics", name, "python"), what)


KINDS: dict[str, type[Characteristic]] = {
    "logo": HasLogo,
    "font_size": FontSize,
    "barcode": Barcode,
    "words": Words,
    "regex": Regex,
    "page_size": PageSize,
    "page_count": PageCount,
    "python": Python,
}
