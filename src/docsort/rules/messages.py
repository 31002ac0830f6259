"""Words the errors of a rule file: what is wrong, at which key, and what was probably meant."""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from docsort.errors import RuleError

MAX_CHOICES = 12  # More than these do not fit in a message.


def rule_error(path: Path, key: Iterable[object], what: str) -> RuleError:
    """Return an error that names the rule file, the key and what is wrong."""
    parts = (part if re.fullmatch(r"[\w-]+", part) else quoted(part) for part in map(str, key))
    return RuleError(f"{path}: {'.'.join(parts)}: {what}")


def quoted(value: object) -> str:
    """Return a value much as TOML writes it, cut to 80 characters."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:77]}..."


def suggestion(given: object, choices: Iterable[str], otherwise: str = "") -> str:
    """Return a sentence that offers the closest choice, or else `otherwise` or the list of choices."""
    known = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(str(given).casefold()[:100], known, 1):
        return f"Did you mean {quoted(known[close[0]])}?"
    listed = ", ".join(list(known.values())[:MAX_CHOICES]) + (", ..." if len(known) > MAX_CHOICES else ".")
    return otherwise or f"Use one of: {listed}"


def validated[Model: BaseModel](model: type[Model], table: object, path: Path, *key: str) -> Model:
    """Validate one table of a rule file, or raise RuleError. A field's description words the error."""
    try:
        return model.model_validate(table, context=path)
    except ValidationError as error:
        # A misspelt key also explains the one that is missing.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise rule_error(path, (*key, *first["loc"][:1]), _message(first, model)) from None


def _message(error: Mapping[str, Any], model: type[BaseModel]) -> str:
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if not error["loc"]:
        return f"should be {model.model_config.get('title')}, not {quoted(error['input'])}."
    field = error["loc"][0]
    if error["type"] == "extra_forbidden":
        if isinstance(error["input"], dict) and "has" in model.model_fields:
            return "is read as a table of its own. Put a type's name in quotes if it has a dot."
        return f"is not a key that can be used here. {suggestion(field, model.model_fields)}"
    return f"should be {model.model_fields[field].description}, not {quoted(error['input'])}."


def syntax_hint(message: str, text: str) -> str:
    """Return advice on a TOML syntax error, from the line that the parser names."""
    place = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rpartition("\n")[2]
    if re.search("[\u2018\u2019\u201c\u201d\u201e]", line):
        return "Replace the curly quotes with straight ones."
    if "overwrite" in message or "twice" in message or "Duplicate" in message:
        return "Use each name once."
    if re.search(r'"[^"]*\\', line):
        return r"Put text that holds backslashes in single quotes, as in '\d+'."
    if (name := re.match(r"\s*([^=\"'#\[]+?)\s*=", line)) and not re.fullmatch(r"[\w.-]+", name[1], re.ASCII):
        return f"Put a name with spaces, accents or signs in quotes: {quoted(name[1])} = ..."
    return 'Write each entry on one line, with its text in quotes: title = { words = "Invoice" }'
