"""Which results count as abuse, and which are grave enough to escalate."""

from tameez.pipeline.result import Result

# Each is the name of a label, and of the reason for which it withholds a post.
GRAVE = ("threat", "sexual")


def is_abusive(result: Result) -> bool:
    return result.status not in ("clean", "skipped")


def grave_kinds(result: Result) -> list[str]:
    """One sentence can give a post its reason while the whole post's score stays under the threshold."""
    return [kind for kind in GRAVE if kind in result.flags or kind == result.reason]
