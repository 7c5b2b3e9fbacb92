"""An abusive sentence, which is what a rewriter is given, and a candidate to take its place."""

from dataclasses import dataclass
from typing import NamedTuple

from tameez.pipeline.terms import Terms
from tameez.text.changes import Change
from tameez.text.detokenise import edits_for
from tameez.text.diff import edits_between
from tameez.text.edits import Edit, edited_part
from tameez.text.pieces import all_pieces
from tameez.text.view import Word

NORMALIZER, DELETION, SEQ2SEQ = OWN_PROPOSERS = ("normalizer", "deletion", "seq2seq")


@dataclass(frozen=True, eq=False)
class Sentence:
    post: str
    words: list[Word]  # in the normalised view, with their places in the post
    scores: list[float]  # how abusive each word is
    is_abusive: list[bool]  # whether each word lies in a span

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    @property
    def text(self) -> str:
        return self.post[self.start : self.end]

    def changed(self, changes: list[Change]) -> str:
        """The text after changes to its words, in the post's own spacing and letter case."""
        edits = edits_for(self.post, self.words, changes)
        start = min([self.start, *(edit.start for edit in edits)])
        end = max([self.end, *(edit.end for edit in edits)])
        return edited_part(self.post, start, end, edits).strip()


class Candidate(NamedTuple):
    sentence: Sentence
    text: str
    edits: list[Edit]  # of the post
    pieces: list[str]  # `text` as the models read it
    proposer: str  # a rewriter's name
    log_likelihood: float  # under that rewriter, if it says; else 0

    @classmethod
    def of(
        cls, sentence: Sentence, text: str, terms: Terms, proposer: str = "", log_likelihood: float = 0
    ) -> "Candidate":
        edits = edits_between(sentence.post, sentence.start, sentence.end, text)
        # The view would drop a handle that opens a text, as it does in a reply.
        pieces = all_pieces(terms.view(f"a , {text}")[2:])
        return cls(sentence, text, edits, pieces, proposer, log_likelihood)
