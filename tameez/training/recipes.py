"""Recipes: TOML files parsed once into typed records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from tameez.errors import TameezError

Count = Annotated[int, msgspec.Meta(ge=1)]
Weight = Annotated[float, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of every recipe and section, so that a mistyped key is an error."""


class Schedule(Settings, frozen=True, kw_only=True):
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)] = 1
    epochs: Count | None = None  # by default, as `fitted` chooses
    patience: Count = 3  # stop after this many epochs without a better dev score
    batch_size: Count = 32
    learning_rate: Annotated[float, msgspec.Meta(gt=0)] = 1e-3
    warmup: Share = 0.06  # of all steps; the rate then falls in a line to zero
    weight_decay: Weight = 0.01
    gradient_clip: Annotated[float, msgspec.Meta(gt=0)] = 1.0
    precision: Literal["auto", "float32", "bfloat16"] = "auto"  # auto: bfloat16 where the hardware has it
    rows_per_epoch: dict[str, Count] = {}  # by corpus; one that is not named gives each row once

    def fitted(self, corpora: Sequence[str], epochs: int, fewest_steps: int) -> "Schedule":
        """Unless epochs are set: `epochs` of at least `fewest_steps`. `corpora` has an entry for each row.

        A small table is repeated within an epoch, since one pass over it is too few steps to learn from.
        """
        if self.epochs is not None:
            return self
        passes = max(1.0, fewest_steps * self.batch_size / len(corpora))
        rows = {corpus: round(count * passes) for corpus, count in Counter(corpora).items() if passes > 1}
        return msgspec.structs.replace(self, epochs=epochs, rows_per_epoch=rows | self.rows_per_epoch)


Recipe = TypeVar("Recipe", bound=Settings)


def read_recipe(path: Path | str, kind: type[Recipe]) -> Recipe:
    """What the file leaves out, in any section, keeps the default of `kind`."""
    try:
        changes = msgspec.toml.decode(Path(path).read_text(encoding="utf-8-sig"))
        return msgspec.convert(_merged(msgspec.to_builtins(kind()), changes), kind)
    except OSError as error:
        raise TameezError(f"Cannot read the recipe {path}: {error.strerror}. Check the path.") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise TameezError(
            f"The recipe {path} is not valid: {error}. docs/training.md lists the keys."
        ) from error


def checked(recipe: Recipe, changes: Mapping[str, Any] | None = None) -> Recipe:
    """`recipe` with `changes`, which nest as its sections do. One built in Python was not checked before."""
    try:
        # NumPy's numbers become plain ones, and paths become text.
        values = msgspec.to_builtins(recipe, enc_hook=lambda value: getattr(value, "item", value.__str__)())
        return msgspec.convert(_merged(values, changes or {}), type(recipe))
    except msgspec.ValidationError as error:
        raise TameezError(f"The recipe is not valid: {error}. docs/training.md lists the keys.") from error


def _merged(values: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for key, change in changes.items():
        is_section = isinstance(change, Mapping) and isinstance(values.get(key), dict)
        merged[key] = _merged(values[key], change) if is_section else change
    return merged
