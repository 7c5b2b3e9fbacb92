"""Recipes: TOML files parsed once into typed records."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec

from tameez.errors import TameezError

Count = Annotated[int, msgspec.Meta(ge=1)]
Weight = Annotated[float, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of every recipe and section, so that a mistyped key is an error."""


class Schedule(Settings, frozen=True, kw_only=True):
    seed: Annotated[int, msgspec.Meta(ge=0)] = 1
    epochs: Count = 3
    patience: Count = 3  # stop after this many epochs without a better dev score
    batch_size: Count = 32
    learning_rate: Annotated[float, msgspec.Meta(gt=0)] = 1e-3
    warmup: Share = 0.06  # of all steps; the rate then falls in a line to zero
    weight_decay: Weight = 0.01
    gradient_clip: Annotated[float, msgspec.Meta(gt=0)] = 1.0
    precision: Literal["auto", "float32", "bfloat16"] = "auto"  # auto: bfloat16 where the hardware has it
    rows_per_epoch: dict[str, Count] = {}  # by corpus; one that is not named gives each row once


Recipe = TypeVar("Recipe", bound=Settings)


def read_recipe(path: Path | str, kind: type[Recipe]) -> Recipe:
    try:
        return msgspec.toml.decode(Path(path).read_text(encoding="utf-8-sig"), type=kind)
    except OSError as error:
        raise TameezError(f"Cannot read the recipe {path}: {error.strerror}. Check the path.") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise TameezError(
            f"The recipe {path} is not valid: {error}. docs/training.md lists the keys."
        ) from error
