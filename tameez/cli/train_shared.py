"""What the three `train` commands share: options, and what they say before and after a run."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tameez.cli.messages import plain_messages
from tameez.cli.options import option
from tameez.cli.terminal import say

if TYPE_CHECKING:
    from tameez.corpora.datasets import Dataset

Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the model.")]
RecipeFile = Annotated[Path | None, typer.Option("--recipe", metavar="FILE", help="Settings in TOML.")]
Seed = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="1 by default. It does not change the splits.")
]


def model_option(name: str, help: str, metavar: str | None = None) -> Any:
    return option(name, help=help, panel="Model", metavar=metavar)


@contextmanager
def running(output: Path) -> Iterator[None]:
    from tameez.training.folders import CHECKPOINT, check_output

    check_output(output)  # before a corpus is downloaded
    try:
        with plain_messages(is_main_process()):
            yield
    except (KeyboardInterrupt, OSError) as error:
        if (output / CHECKPOINT).exists():
            error.add_note("Run the same command to go on from the last checkpoint.")
        raise


def given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def is_main_process() -> bool:
    """`accelerate launch` numbers its processes."""
    return os.environ.get("RANK", "0") == "0"


def tell(message: str) -> None:
    if is_main_process():
        say(message)


def counts(data: "Dataset | None") -> str:
    if data is None:
        return "none"
    return ", ".join(f"{len(data.split(split)):,} {split}" for split in ("train", "dev", "test"))


def dev_figures(folder: Path) -> dict[str, Any]:
    from tameez.runtime.folder import CONFIG

    return json.loads((folder / CONFIG).read_bytes())["made_from"]["dev"]


def quoted(*options: str) -> str:
    return subprocess.list2cmdline(options) if os.name == "nt" else shlex.join(options)
