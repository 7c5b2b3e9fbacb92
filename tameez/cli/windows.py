"""Paths on Windows, where the shell leaves `~` and wildcards to the program.

Typer would expand every argument, and variables too, which turns the post "a$$" into "a$" and alters keys.
"""

import os
from collections.abc import Callable
from functools import wraps
from glob import glob
from pathlib import Path
from typing import Any

_PATH_METAVARS = {"DATA", "DIR", "FILE", "INPUT", "PATH", "RESULTS", "SHEET"}


def expand_paths(command: Any) -> None:
    """Make a Typer command, and all under it, expand the parameters that name files and no others."""
    for subcommand in getattr(command, "commands", {}).values():
        expand_paths(subcommand)
    if names := [each.name for each in command.params if (each.metavar or "").rstrip(".") in _PATH_METAVARS]:
        command.callback = _expanding(command.callback, names)


def _expanding(callback: Callable[..., Any], names: list[str]) -> Callable[..., Any]:
    @wraps(callback)
    def run(**values: Any) -> Any:
        return callback(**values | {name: _expanded(values[name]) for name in names})

    return run


def _expanded(value: Any) -> Any:
    """Wildcards apply only where several paths are taken, so that none picks a file to overwrite."""
    if isinstance(value, list | tuple):
        return [type(path)(match) for path in value for match in _matches(os.fspath(_expanded(path)))]
    return value and type(value)(os.path.expanduser(value))  # noqa: PTH111 (Path would respell a URL)


def _matches(path: str) -> list[str]:
    return [path] if Path(path).exists() else sorted(glob(path, recursive=True)) or [path]  # noqa: PTH207
