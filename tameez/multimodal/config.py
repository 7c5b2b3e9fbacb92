"""What the config.json of a model of memes holds."""

from typing import Annotated, Literal

import msgspec

from tameez.runtime.config import ModelConfig, TokenId

GRAPH = "memes"
Triple = tuple[float, float, float]


class TextInput(msgspec.Struct, frozen=True, kw_only=True):
    cleaning: Literal["view", "none", "lemmas"]
    window: Annotated[int, msgspec.Meta(ge=1)]  # tokens read; the rest of a long text is not
    opening_id: TokenId
    closing_id: TokenId
    stop_words: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()


class ImageInput(msgspec.Struct, frozen=True, kw_only=True):
    encoder: str
    size: Annotated[int, msgspec.Meta(ge=1, le=4096)]
    mean: Triple
    deviation: Triple


class MemeConfig(ModelConfig, tag="memes", kw_only=True):
    family: str
    classes: list[str]  # the harmless one first
    text: TextInput | None
    image: ImageInput | None
