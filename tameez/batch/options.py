"""What a run is asked to do."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from tameez.dumps.columns import columns_asked_for
from tameez.errors import TameezError

# These decide where the work is done and change no result, so a run can go on with others.
_PLACING = ("workers", "engine", "ray_address")
_MOST_WORKERS = 4096


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """Each field but `task` is the command-line option of the same name; docs/batch.md explains them."""

    task: Literal["detox", "classify"] = "detox"
    text_column: str | Sequence[str] | None = None
    id_column: str | None = None
    sample: int | None = None
    seed: int = 0
    strict: bool = False
    publish: bool = False
    keep: Sequence[str] = ()
    raw_csv: bool = False
    workers: int | None = None
    engine: Literal["local", "ray"] = "local"
    ray_address: str | None = None

    def __post_init__(self) -> None:
        if self.task not in ("detox", "classify"):
            raise TameezError(f"There is no task {self.task!r}. Choose 'detox' or 'classify'.")
        if self.sample is not None and self.sample < 1:
            raise TameezError(f"--sample must be at least 1, not {self.sample}.")
        if self.workers is not None and not 1 <= self.workers <= _MOST_WORKERS:
            raise TameezError(f"--workers must be from 1 to {_MOST_WORKERS:,}, not {self.workers}.")
        if self.engine not in ("local", "ray"):
            raise TameezError(f"There is no engine {self.engine!r}. Choose 'local' or 'ray'.")
        if self.ray_address is not None and self.engine != "ray":
            raise TameezError("--ray-address only applies to --engine ray. Add that.")
        if self.engine == "ray" and (self.publish or self.raw_csv):
            flag = "--publish" if self.publish else "--raw-csv"
            raise TameezError(f"{flag} makes one file, and --engine ray makes shards. Leave one of them out.")
        if self.publish and self.task != "detox":
            raise TameezError("--publish needs rewrites, so use it with detox.")
        if isinstance(self.keep, str):
            raise TameezError(f"keep takes a list of columns. Write keep=[{self.keep!r}].")
        if self.keep and not self.publish:
            raise TameezError("--keep only applies to --publish. Other outputs keep every column.")

    @property
    def rewrites(self) -> bool:
        return self.task == "detox"

    def settings(self) -> dict[str, Any]:
        """What a summary records."""
        settings = {name: value for name, value in asdict(self).items() if name not in _PLACING}
        columns = columns_asked_for(self.text_column)
        return settings | {"text_column": columns if len(columns) > 1 else next(iter(columns), None)}
