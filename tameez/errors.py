"""The one error that a user's mistake raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class TameezError(Exception):
    """Something the user can mend. The message names the cause and the next step."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into the pip command that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise TameezError(
            f"This needs the '{extra}' extra ({error.name} is not installed). "
            f'In the tameez checkout, run: pip install ".[{extra}]"'
        ) from error
