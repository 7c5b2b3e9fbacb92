"""The limits on input. Each is far above real use, and docs/inputs.md states them."""

from tameez.errors import TameezError

# Characters in one line, row or JSON value. A page of 500 posts with all expansions has about 2 million.
MAX_RECORD = 16_000_000
# Cells in one row; the same as Excel's.
MAX_COLUMNS = 16_384
# Levels in one JSON record. A retweet of a quote, as the X website sends it, has about 20.
MAX_NESTING = 100
# Compressions and zip files inside each other.
MAX_LAYERS = 3
# Posts compress 3 to 30 times. Anything may unpack to FREE_EXPANSION bytes, whatever the ratio.
MAX_EXPANSION = 500
FREE_EXPANSION = 100_000_000

TOO_LARGE = f"the record is over the limit of {MAX_RECORD:,} characters"
TOO_WIDE = f"the row is over the limit of {MAX_COLUMNS:,} cells"
TOO_DEEP = f"the record is nested over the limit of {MAX_NESTING} levels"


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > FREE_EXPANSION and unpacked > MAX_EXPANSION * packed:
        raise TameezError(
            f"It unpacks to over {MAX_EXPANSION} times its size, which is past the limit. "
            "If you trust it, unpack it yourself and give the result."
        )
