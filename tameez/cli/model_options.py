"""The options that say which models to run, and how."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from tameez.cli.options import MODELS, SPEED, option
from tameez.errors import TameezError

if TYPE_CHECKING:
    from tameez.pipeline.detoxifier import Detoxifier
    from tameez.pipeline.propose import Rewriter

Classifier = Annotated[
    Path | None, option("--classifier", help="A trained classifier's folder.", panel=MODELS, metavar="DIR")
]
Normalizer = Annotated[
    Path | None, option("--normalizer", help="A trained normalizer's folder.", panel=MODELS, metavar="DIR")
]
Threshold = Annotated[
    list[str] | None,
    option(
        "--threshold", help="Flag a label from this score. Repeatable.", panel=MODELS, metavar="LABEL=VALUE"
    ),
]
Terms = Annotated[
    Path | None, option("--terms", help="Words to allow, block or replace.", panel=MODELS, metavar="FILE")
]
Mask = Annotated[
    bool, option("--mask", help="Blank the rude words of a post that has no fit rewrite.", panel=MODELS)
]
ChatUrl = Annotated[
    str | None,
    option(
        "--chat-url",
        help="Send what cannot be rewritten here to this OpenAI-compatible API. Key: TAMEEZ_CHAT_API_KEY.",
        panel=MODELS,
        metavar="URL",
    ),
]
ChatModel = Annotated[
    str | None, option("--chat-model", help="The model to ask at --chat-url.", panel=MODELS, metavar="NAME")
]
Device = Annotated[
    Literal["cpu", "cuda"],
    option("--device", help="cpu by default, or cuda for an NVIDIA GPU.", panel=SPEED, metavar="DEVICE"),
]
NoFirstStage = Annotated[
    bool, option("--no-first-stage", help="Give every post to the full classifier.", panel=SPEED)
]
Fast = Annotated[
    bool, option("--fast", help="Do without the BART rewriter, and rewrite fewer posts.", panel=SPEED)
]


class ModelChoice(NamedTuple):
    classifier: Path | None
    normalizer: Path | None
    thresholds: list[str] | None
    terms: Path | None
    no_first_stage: bool
    device: str
    mask: bool = False
    chat_url: str | None = None
    chat_model: str | None = None
    fast: bool = False

    def detoxifier(self) -> "Detoxifier":
        thresholds, rewriters = parse_thresholds(self.thresholds), self._rewriters()

        from tameez.pipeline.detoxifier import Detoxifier

        return Detoxifier(
            self.classifier,
            self.normalizer,
            thresholds=thresholds,
            terms=self.terms,
            first_stage=not self.no_first_stage,
            device=self.device,
            rewriters=rewriters,
            mask=self.mask,
            fast=self.fast,
        )

    def _rewriters(self) -> "list[Rewriter]":
        if self.chat_url is None and self.chat_model is None:
            return []
        if not (self.chat_url and self.chat_model):
            raise TameezError(
                "Give both --chat-url and --chat-model, such as http://localhost:11434/v1 and llama3.2."
            )

        from tameez.pipeline.chat import ChatRewriter

        return [ChatRewriter(self.chat_url, self.chat_model)]


def parse_thresholds(settings: list[str] | None) -> dict[str, float]:
    thresholds = {}
    for setting in settings or ():
        label, _, number = setting.rpartition("=")
        try:
            value = float(number)
        except ValueError:
            value = -1
        if not label.strip() or not 0 <= value <= 1:
            raise TameezError(
                f"--threshold takes a label and a score from 0 to 1, as in offensive=0.8, not '{setting}'."
            )
        thresholds[label.strip()] = value
    return thresholds
