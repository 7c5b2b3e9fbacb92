"""Finding a user's own terms in a post, to allow, block or replace them."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from tameez.errors import TameezError
from tameez.pipeline.terms_file import Rule, read_rules
from tameez.text.edits import Edit
from tameez.text.view import SOMEONE, Word, reading, view

_WHOLE_WORD = re.compile(r"\S+(?: ' t\b)?")  # "don't" holds no Don


class Match(NamedTuple):
    start: int  # in words
    end: int
    rule: Rule


class Terms:
    """Terms are matched as the models read them, so case and the usual disguises make no difference."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.rules = {} if path is None else read_rules(Path(path))
        self._longest = max((len(term.split()) for term in self.rules), default=0)
        self.digest = hashlib.sha256(msgspec.json.encode(self.rules)).hexdigest() if self.rules else None
        for _, replacement in self.rules.values():
            if replacement and self.barred(self.view(replacement)):
                raise TameezError(
                    f"{path}: the replacement {replacement!r} holds a term to block or replace. "
                    "Reword it, or add it to allow."
                )

    def view(self, text: str) -> list[Word]:
        """The post's words. An allowed term reads as a handle does: no model sees it or edits it."""
        words = view(text)
        for start, end, rule in reversed(list(self._matches(words))):
            if rule.action == "allow":
                words[start:end] = [Word(SOMEONE, words[start].start, words[end - 1].end, is_tag=True)]
        return words

    def barred(self, words: list[Word]) -> list[Match]:
        """The terms to block or replace."""
        return [match for match in self._matches(words) if match.rule.action != "allow"]

    def blocked(self, words: list[Word]) -> set[Word]:
        """The words to take out."""
        found = self.barred(words)
        return {word for start, end, rule in found if rule.action == "block" for word in words[start:end]}

    def replacements(self, text: str, words: list[Word]) -> list[Edit]:
        edits = []
        for first, last, rule in self.barred(words):
            start, end = words[first].start, words[last - 1].end
            if rule.action == "replace":
                edits.append(Edit(start, end, _cased_like(text[start:end], rule.replacement)))
        return edits

    def _matches(self, words: list[Word]) -> Iterator[Match]:
        """From the left, the longest first."""
        at = 0
        while self.rules and at < len(words):
            for end in range(min(at + self._longest, len(words)), at, -1):
                if rule := self._rule_for(words[at:end]):
                    yield Match(at, end, rule)
                    at = end - 1
                    break
            at += 1

    def _rule_for(self, words: list[Word]) -> Rule | None:
        said = reading(words)
        if rule := self.rules.get(said):
            return rule
        if words[-1].text.endswith(" ' s") and (rule := self.rules.get(said.removesuffix(" ' s"))):
            return rule._replace(replacement=f"{rule.replacement}'s")
        if len(words) > 1 or " " not in said:
            return None
        # A term inside a hashtag cannot be swapped alone, so it is blocked there.
        parts = _WHOLE_WORD.findall(said)
        if words[0].is_tag and (rule := self.rules.get("".join(parts[1:]), self.rules.get(said[2:]))):
            return rule if rule.action == "allow" else Rule("block")
        runs = (
            " ".join(parts[start:end])
            for start in range(len(parts))
            for end in range(start + 1, min(start + self._longest, len(parts)) + 1)
        )
        return (
            Rule("block")
            if any(self.rules.get(run, Rule("allow")).action != "allow" for run in runs)
            else None
        )


def _cased_like(original: str, replacement: str) -> str:
    if original.isupper() and len(original) > 1:
        return replacement.upper()
    return replacement[:1].upper() + replacement[1:] if original[0].isupper() else replacement
