"""The kinds of characteristic, as a rule file states them. Each is named by its first key."""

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
from docsort.rules.mistakes import mistake, quoted, suggestion
from docsort.rules.values import WHOLE, Count, Length, Paper, Pattern, Place, Several, Span, Which, named

if TYPE_CHECKING:
    from docsort.features.logo import Logo


class Characteristic(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    _source: Path
    _folder: Path  # Absolute, because a worker may have been started elsewhere.

    def model_post_init(self, context: Any, /) -> None:
        self._source, self._folder = context, context.absolute().parent

    @property
    def identifies(self) -> bool:
        """False where any stranger may share it."""
        return isinstance(self, HasLogo | Words | Regex | Python)

    @property
    def file(self) -> Path | None:
        """What it needs from outside the rule file."""
        return None

    def prepared(self, name: str) -> Self:
        return self

    def _existing(self, file: Path, *key: str) -> Path:
        if not os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises where access is denied.
            others = (
                (each.name for each in file.parent.glob("*.*")) if os.access(file.parent, os.R_OK) else ()
            )
            hint = suggestion(file.name, others, "Give its path from the rule file's folder.")
            raise mistake(self._source, ("characteristics", *key), f"{file} is missing. {hint}")
        return file


class OnPage(Characteristic):
    page: Which = Field("first", description='a number from 1, "first", "last" or "any"')


class InRegion(OnPage):
    region: Place = Field(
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
    logo: Annotated[str, AfterValidator(_path)] = Field(description='a picture\'s path, such as "logo.png"')
    _picture: Logo | None = None

    @property
    def file(self) -> Path:
        return self._folder / self.logo

    def prepared(self, name: str) -> Self:
        copy = self.model_copy()
        copy._picture = self.picture(name)
        return copy

    def picture(self, name: str) -> Logo:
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
            raise mistake(self._source, key, f"{self.file}: {error}") from error


class FontSize(InRegion):
    font_size: Span[Length] = Field(description="a number of points, or a range such as [10, 12]")


class Barcode(InRegion):
    barcode: Annotated[str, named("a barcode format", FORMATS)] = Field(description='"any" or a format')
    pattern: Pattern | None = Field(None, description="a regular expression in single quotes")

    @property
    def identifies(self) -> bool:
        return self.pattern is not None


class Words(InRegion):
    words: Several[Annotated[str, AfterValidator(_phrase)]] = Field(
        min_length=1, description="a phrase in quotes, or a list of phrases"
    )


class Regex(InRegion):
    regex: Pattern = Field(description="a regular expression in single quotes")


class PageSize(OnPage):
    page_size: Paper = Field(description='a name such as "A4", or [width, height] in millimetres')


class PageCount(Characteristic):
    page_count: Span[Count] = Field(description="a whole number from 1, or a range such as [2, 4]")


class Python(InRegion):
    python: Annotated[str, AfterValidator(_function)] = Field(description='like "checks.py:has_stamp"')
    _allowed_files: Mapping[Path, str] | None = None  # The SHA-256 of each. None until permission is checked.

    @property
    def file(self) -> Path | None:
        module = self.python.rpartition(":")[0]
        return self._folder / module if module.endswith(".py") else None

    def prepared(self, name: str) -> Self:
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
            raise self.mistake(name, f"{self.python} is not allowed to run. See `docsort rules allow`.")
        return import_allowed(self.file or self.python.rpartition(":")[0], self._allowed_files, self._folder)

    def mistake(self, name: str, what: str) -> RuleError:
        return mistake(self._source, ("characteristics", name, "python"), what)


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
