"""How a server is set up. The command reads its defaults here, so this imports no library."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Settings:
    api_key: str | None = field(default=None, repr=False)
    max_bytes: int = 1_000_000  # holds the longest post, even with its Hindi written as \u escapes
    max_texts: int = 256
    max_queue: int = 1000  # some seconds of one core's work
    threads: int = 2  # one can read and rewrite while the other is inside a model
