"""The options that say what data to use, shared by the commands that train and measure."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from tameez.cli.options import option

if TYPE_CHECKING:
    from tameez.corpora.datasets import Labelled, Pairs


_data, _judges = partial(option, panel="Data"), partial(option, panel="Judges")

TextColumn = Annotated[str | None, _data("--text-column", help="The column of posts.", metavar="NAME")]
CivilColumn = Annotated[str | None, _data("--civil-column", help="The column of rewrites.", metavar="NAME")]
LabelColumns = Annotated[
    list[str] | None, _data("--label-column", help="A column of labels. Repeatable.", metavar="NAME")
]
Harmless = Annotated[str | None, _data("--harmless", help="The class that is no abuse.", metavar="CLASS")]
Corpora = Annotated[
    Path | None, _data("--corpora", help="A local copy of the public corpora.", metavar="DIR")
]
StaJudge = Annotated[
    str | None,
    _judges("--sta-judge", help="A tameez or Hugging Face classifier to judge civility.", metavar="NAME|DIR"),
]
Formula = Annotated[
    Literal["tameez", "textdetox-2024"],
    _judges("--formula", help="J by our formula, the default, or by the shared task's with its judges."),
]
Outputs = Annotated[
    list[Path] | None,
    option("--outputs", help="Another system's text or id, and output. Repeatable.", metavar="FILE"),
]
SimilarityJudge = Annotated[
    str | None, _judges("--similarity-judge", help="A sentence encoder to judge meaning.", metavar="NAME|DIR")
]


@dataclass(frozen=True)
class DataChoice:
    text_column: str | None = None
    civil_column: str | None = None
    label_columns: list[str] | None = None
    harmless: str | None = None
    corpora: Path | None = None

    def posts(self, source: str, **splits: Any) -> "Labelled":
        from tameez.corpora.loading import load_posts

        return load_posts(
            source,
            text_column=self.text_column,
            label_columns=self.label_columns or (),
            harmless=self.harmless,
            corpora=self.corpora,
            **splits,
        )

    def pairs_or_posts(self, source: str, **splits: Any) -> "Pairs | Labelled":
        from tameez.corpora.loading import has_pairs, load_pairs

        if self.civil_column or (not self.label_columns and has_pairs(source, text_column=self.text_column)):
            return load_pairs(
                source,
                text_column=self.text_column,
                civil_column=self.civil_column,
                corpora=self.corpora,
                **splits,
            )
        return self.posts(source, **splits)
