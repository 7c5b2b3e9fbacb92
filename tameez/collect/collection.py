"""The file that a collection grows in.

The pages themselves say how far it got, so no second file can fall out of step with them. The state file
beside them only records what was asked for, which keeps a resumed run from mixing two queries.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from tameez.errors import TameezError

FORMAT_VERSION = 1


class Collection:
    """X's replies, one a line.

    `posts` counts those that matched, and `referenced` those that they retweet, quote or answer.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.posts = 0
        self.referenced = 0
        self.next_token: str | None = None
        self.exhausted = False

    def add(self, page: dict[str, Any]) -> None:
        """A page is paid for, so it is on the disk before the next is asked for."""
        # Half an emoji has no UTF-8, but its backslash form is valid JSON.
        line = json.dumps(page, ensure_ascii=False).encode("utf-8", "backslashreplace")
        with self.path.open("ab") as file:
            file.write(line + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._count(page)

    def _count(self, page: dict[str, Any]) -> None:
        posts, includes = page.get("data") or [], page.get("includes", {})
        self.posts += len(posts) if isinstance(posts, list) else 1
        self.referenced += len(includes.get("tweets") or includes.get("posts") or [])
        self.next_token = page.get("meta", {}).get("next_token")
        self.exhausted = "meta" in page and not self.next_token

    def _recount(self) -> None:
        """Read what earlier runs wrote. Cut off a last line that a kill or a full disk left unfinished."""
        with self.path.open("r+b") as file:
            for number, line in enumerate(iter(file.readline, b""), 1):
                is_whole = line.endswith(b"\n")
                if not line.strip():
                    continue
                try:
                    self._count(json.loads(line))
                except (ValueError, AttributeError, TypeError):
                    if is_whole:
                        raise TameezError(
                            f"Line {number} of {self.path} is not a reply from X, so the posts cannot be "
                            "counted. Delete that line, or collect into a new file."
                        ) from None
                    file.truncate(file.tell() - len(line))
                else:
                    if not is_whole:
                        file.write(b"\n")


@contextmanager
def open_collection(path: Path, request: dict[str, str | None], *, resume: bool) -> Iterator[Collection]:
    """Start or resume the collection of `request` in `path`, which no other run may write to meanwhile."""
    if path.suffix.lower() not in (".jsonl", ".ndjson") or path.is_dir():
        raise TameezError(f"Replies are kept as JSON Lines, so {path} will not do. Name a .jsonl file.")
    collection = Collection(path)
    state = path.with_name(f".{path.name}.state")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_name(f".{path.name}.lock"), timeout=0):
            if not path.exists() or not path.stat().st_size:
                state.write_text(json.dumps({"format_version": FORMAT_VERSION, **request}), encoding="utf-8")
            elif resume:
                _check_state(state, path, request)
                collection._recount()
            else:
                raise TameezError(
                    f"{path} already exists. Add --resume to go on with it, or name a new file."
                )
            yield collection
    except filelock.Timeout:
        raise TameezError(f"Another run is collecting into {path}. Stop it, or name a new file.") from None
    except OSError as error:
        raise TameezError(
            f"Cannot write {path}: {error.strerror}. Fix that, then run again with --resume."
        ) from error


def _check_state(state: Path, path: Path, request: dict[str, str | None]) -> None:
    try:
        saved = json.loads(state.read_bytes())
        is_newer = saved["format_version"] > FORMAT_VERSION
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise TameezError(
            f"{path} cannot be resumed, since {state.name} beside it is missing or damaged. Name a new file."
        ) from None
    if is_newer:
        raise TameezError(f"{path} was started by a newer tameez. Upgrade tameez to resume it.")
    for name, value in request.items():
        if saved.get(name) != value:
            raise TameezError(
                f"{path} was started with {name} {saved.get(name)!r}, not {value!r}. "
                "Repeat the first command, or name a new file."
            )
