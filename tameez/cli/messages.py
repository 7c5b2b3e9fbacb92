"""The library's warnings and log messages as plain lines."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from tameez.cli.terminal import say, warn


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        with tqdm.external_write_mode():  # the line goes above a progress bar, not through it
            say(record.getMessage())


@contextmanager
def plain_messages(shown: bool = True) -> Iterator[None]:
    """Each warning is shown once, without the file and line of code that Python would add."""
    seen = set()

    def show(message: object, *_: object, **__: object) -> None:
        if shown and str(message) not in seen:
            seen.add(str(message))
            warn(str(message))

    logger, handler = logging.getLogger("tameez"), _Lines()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if shown else logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = show
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
