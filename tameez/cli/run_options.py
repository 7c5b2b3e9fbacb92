"""The options of a run from file to file, shared by `detox`, `classify` and `memes`."""

from pathlib import Path
from typing import Annotated

from tameez.batch.options import Options
from tameez.cli.options import READING, SPEED, WRITING, option
from tameez.errors import TameezError

Sample = Annotated[int | None, option("--sample", help="Do only N random posts.", panel=READING, metavar="N")]
Seed = Annotated[int, option("--seed", help="Picks the sample; 0 by default.", panel=READING, metavar="N")]
Strict = Annotated[bool, option("--strict", help="Stop at a broken record.", panel=READING)]
Output = Annotated[
    Path | None,
    option(
        "-o",
        "--output",
        help="A .jsonl, .csv, .tsv, .xlsx or .parquet file; - prints JSON Lines.",
        panel=WRITING,
        metavar="FILE",
    ),
]
Force = Annotated[bool, option("--force", help="Replace an existing output.", panel=WRITING)]
Resume = Annotated[bool, option("--resume", help="Go on with a run that was stopped.", panel=WRITING)]
RawCsv = Annotated[
    bool, option("--raw-csv", help="Write CSV for programs: no BOM, no ' before = + - @.", panel=WRITING)
]
Workers = Annotated[
    int | None,
    option("--workers", help="Processes to use; one for each core by default.", panel=SPEED, metavar="N"),
]


def check_output_options(output: Path | None, options: Options, resume: bool) -> None:
    if output and output != Path("-"):
        return
    if resume or options.raw_csv:
        raise TameezError(f"{'--resume' if resume else '--raw-csv'} needs an output file. Add -o FILE.")
    if options.engine == "ray":
        raise TameezError("--engine ray writes a folder of shards. Add -o FOLDER.")
