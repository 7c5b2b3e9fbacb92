"""Reading a user's file of terms. docs/terms.md describes it."""

import json
import tomllib
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from tameez.errors import TameezError
from tameez.text.view import SOMEONE, normalised

_LARGEST_FILE = 5_000_000  # bytes
_EXAMPLE = (
    'It takes allow = ["word"], block = ["word", "a phrase"] and, under [replace], "word" = "new words".'
)


class _File(msgspec.Struct, forbid_unknown_fields=True):
    allow: list[str] = []
    block: list[str] = []
    replace: dict[str, str] = {}


class Rule(NamedTuple):
    action: Literal["allow", "block", "replace"]
    replacement: str = ""


def read_rules(path: Path) -> dict[str, Rule]:
    """Each rule, by its term as the models read it."""
    file = _read(path)
    given = [(term, Rule("allow")) for term in file.allow] + [(term, Rule("block")) for term in file.block]
    given += [
        (term, Rule("replace", new) if new.strip() else Rule("block")) for term, new in file.replace.items()
    ]
    rules: dict[str, Rule] = {}
    for term, rule in given:
        said = normalised(term)
        if not said or SOMEONE in said.split():
            raise TameezError(
                f"{path}: the term {term!r} is empty, or a handle or link. Give words or emoji."
            )
        if rules.setdefault(said, rule) != rule:
            raise TameezError(f"{path} has two rules for {term!r}. Keep one.")
    return rules


def _read(path: Path) -> _File:
    try:
        with path.open("rb") as file:
            raw = file.read(_LARGEST_FILE + 1)
        if len(raw) > _LARGEST_FILE:
            raise TameezError(f"{path} is over 5 MB, which is too large for a file of terms. Check the path.")
        return msgspec.convert(tomllib.loads(_decoded(raw)), _File)
    except OSError as error:
        raise TameezError(f"Cannot read the terms in {path}: {error.strerror}. Check the path.") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise TameezError(f"{path} is not a valid file of terms: {error}. {_EXAMPLE}") from error


def _decoded(raw: bytes) -> str:
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError:
        return raw.decode("cp1252")  # as older Windows editors save
