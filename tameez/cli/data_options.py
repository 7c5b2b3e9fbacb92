"""The options that say what data to use, shared by the commands that train and measure."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from tameez.corpora.datasets import Labelled, Pairs


def _option(name: str, metavar: str, help: str, panel: str = "Data") -> typer.models.OptionInfo:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


TextColumn = Annotated[str | None, _option("--text-column", "NAME", "The column of posts.")]
CivilColumn = Annotated[str | None, _option("--civil-column", "NAME", "The column of rewrites.")]
LabelColumns = Annotated[
    list[str] | None, _option("--label-column", "NAME", "A column of labels. Repeatable.")
]
Harmless = Annotated[str | None, _option("--harmless", "CLASS", "The class that is no abuse.")]
Corpora = Annotated[Path | None, _option("--corpora", "DIR", "A local copy of the public corpora.")]
StaJudge = Annotated[
    Path | None, _option("--sta-judge", "DIR", "A trained classifier to judge civility.", "Judges")
]
SimilarityJudge = Annotated[
    str | None, _option("--similarity-judge", "NAME", "A sentence encoder to judge meaning.", "Judges")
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
