"""`tameez detox` and `tameez classify`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import typer

from tameez.cli.terminal import typed_words, warn
from tameez.errors import TameezError
from tameez.pipeline.batch.options import Options

_READING, _WRITING, _MODELS, _SPEED = "Reading", "Writing", "Models", "Speed"


def _option(*names: str, help: str, panel: str, metavar: str | None = None) -> typer.models.OptionInfo:
    callback = typed_words if metavar in ("TEXT", "NAME", "LABEL=VALUE") else None
    return typer.Option(
        *names, help=help, rich_help_panel=panel, metavar=metavar, show_default=False, callback=callback
    )


Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="INPUT", help="Files or folders of posts; - is standard input."),
]
Text = Annotated[
    list[str] | None,
    _option("--text", help="A post, in place of INPUT. Repeatable.", panel=_READING, metavar="TEXT"),
]
TextColumn = Annotated[
    str | None, _option("--text-column", help="The column of posts.", panel=_READING, metavar="NAME")
]
IdColumn = Annotated[
    str | None, _option("--id-column", help="The column of ids.", panel=_READING, metavar="NAME")
]
Sample = Annotated[
    int | None, _option("--sample", help="Do only N random posts.", panel=_READING, metavar="N")
]
Seed = Annotated[int, _option("--seed", help="Picks the sample; 0 by default.", panel=_READING, metavar="N")]
Strict = Annotated[bool, _option("--strict", help="Stop at a broken record.", panel=_READING)]
Output = Annotated[
    Path | None,
    _option(
        "-o",
        "--output",
        help="A .jsonl, .csv, .tsv, .xlsx or .parquet file; - prints JSON Lines.",
        panel=_WRITING,
        metavar="FILE",
    ),
]
Force = Annotated[bool, _option("--force", help="Replace an existing output.", panel=_WRITING)]
Resume = Annotated[bool, _option("--resume", help="Go on with a run that was stopped.", panel=_WRITING)]
RawCsv = Annotated[
    bool, _option("--raw-csv", help="Write CSV for programs: no BOM, no ' before = + - @.", panel=_WRITING)
]
Publish = Annotated[
    bool, _option("--publish", help="Write only clean and rewritten posts, masked to share.", panel=_WRITING)
]
Keep = Annotated[
    list[str] | None,
    _option("--keep", help="A column for --publish to keep. Repeatable.", panel=_WRITING, metavar="NAME"),
]
Classifier = Annotated[
    Path | None, _option("--classifier", help="A trained classifier's folder.", panel=_MODELS, metavar="DIR")
]
Normalizer = Annotated[
    Path | None, _option("--normalizer", help="A trained normalizer's folder.", panel=_MODELS, metavar="DIR")
]
Threshold = Annotated[
    list[str] | None,
    _option(
        "--threshold", help="Flag a label from this score. Repeatable.", panel=_MODELS, metavar="LABEL=VALUE"
    ),
]
Terms = Annotated[
    Path | None, _option("--terms", help="Words to allow, block or replace.", panel=_MODELS, metavar="FILE")
]
Device = Annotated[
    Literal["cpu", "cuda"],
    _option("--device", help="cpu by default, or cuda for an NVIDIA GPU.", panel=_SPEED, metavar="DEVICE"),
]
NoFirstStage = Annotated[
    bool, _option("--no-first-stage", help="Give every post to the full classifier.", panel=_SPEED)
]
Workers = Annotated[
    int | None,
    _option("--workers", help="Processes to use; one for each core by default.", panel=_SPEED, metavar="N"),
]
Engine = Annotated[
    Literal["local", "ray"],
    _option(
        "--engine",
        help="local, or ray: -o is then a folder of JSON Lines shards, or of Parquet if named *.parquet.",
        panel=_SPEED,
        metavar="ENGINE",
    ),
]
RayAddress = Annotated[
    str | None,
    _option("--ray-address", help="A running cluster: auto or HOST:PORT.", panel=_SPEED, metavar="ADDRESS"),
]


class _Models(NamedTuple):
    classifier: Path | None
    normalizer: Path | None
    thresholds: list[str]
    terms: Path | None
    first_stage: bool
    device: str


def detox(
    inputs: Inputs = None,
    text: Text = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sample: Sample = None,
    seed: Seed = 0,
    strict: Strict = False,
    output: Output = None,
    force: Force = False,
    resume: Resume = False,
    raw_csv: RawCsv = False,
    publish: Publish = False,
    keep: Keep = None,
    classifier: Classifier = None,
    normalizer: Normalizer = None,
    threshold: Threshold = None,
    terms: Terms = None,
    no_first_stage: NoFirstStage = False,
    device: Device = "cpu",
    workers: Workers = None,
    engine: Engine = "local",
    ray_address: RayAddress = None,
) -> None:
    """Find abuse in posts, rewrite what can be said civilly, and withhold the rest."""
    options = Options(
        task="detox",
        text_column=text_column,
        id_column=id_column,
        sample=sample,
        seed=seed,
        strict=strict,
        raw_csv=raw_csv,
        workers=workers,
        engine=engine,
        ray_address=ray_address,
        publish=publish,
        keep=keep or (),
    )
    models = _Models(classifier, normalizer, threshold or [], terms, not no_first_stage, device)
    _run(inputs, text, output, options, models, force=force, resume=resume)


def classify(
    inputs: Inputs = None,
    text: Text = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sample: Sample = None,
    seed: Seed = 0,
    strict: Strict = False,
    output: Output = None,
    force: Force = False,
    resume: Resume = False,
    raw_csv: RawCsv = False,
    classifier: Classifier = None,
    threshold: Threshold = None,
    terms: Terms = None,
    no_first_stage: NoFirstStage = False,
    device: Device = "cpu",
    workers: Workers = None,
    engine: Engine = "local",
    ray_address: RayAddress = None,
) -> None:
    """Score and flag posts, without rewriting them."""
    options = Options(
        task="classify",
        text_column=text_column,
        id_column=id_column,
        sample=sample,
        seed=seed,
        strict=strict,
        raw_csv=raw_csv,
        workers=workers,
        engine=engine,
        ray_address=ray_address,
    )
    models = _Models(classifier, None, threshold or [], terms, not no_first_stage, device)
    _run(inputs, text, output, options, models, force=force, resume=resume)


def _run(
    inputs: list[str] | None,
    texts: list[str] | None,
    output: Path | None,
    options: Options,
    models: _Models,
    *,
    force: bool,
    resume: bool,
) -> None:
    if inputs and texts:
        raise TameezError("Give either INPUT or --text, not both. Put quotes round a post of several words.")
    if not inputs and not texts and (sys.stdin is None or sys.stdin.isatty()):
        raise TameezError(f'No posts were given. Name a file, or try: tameez {options.task} --text "a post"')
    for name in inputs or ():
        if " " in name and not Path(name).suffix[1:].isalnum() and not os.path.lexists(name):
            raise TameezError(
                f"{name[:80]!r} does not exist. Check the path; or if it is a post, add --text."
            )
    check_output_options(output, options, resume)
    parsed = parse_thresholds(models.thresholds)

    from tameez.cli import results
    from tameez.cli.progress import ProgressReport
    from tameez.pipeline.batch.reading import Texts
    from tameez.pipeline.batch.run import Run
    from tameez.pipeline.detoxifier import Detoxifier

    detoxifier = Detoxifier(
        models.classifier,
        models.normalizer,
        thresholds=parsed or None,
        terms=models.terms,
        first_stage=models.first_stage,
        device=models.device,
    )
    report = ProgressReport()
    run = Run(detoxifier, Texts(texts) if texts else inputs or ["-"], options, warn=warn, progress=report)
    results.send(run, report, output, force=force, resume=resume)


def check_output_options(output: Path | None, options: Options, resume: bool) -> None:
    if output and output != Path("-"):
        return
    if resume or options.raw_csv:
        raise TameezError(f"{'--resume' if resume else '--raw-csv'} needs an output file. Add -o FILE.")
    if options.engine == "ray":
        raise TameezError("--engine ray writes a folder of shards. Add -o FOLDER.")


def parse_thresholds(settings: list[str]) -> dict[str, float]:
    thresholds = {}
    for setting in settings:
        label, _, number = setting.rpartition("=")
        try:
            value = float(number)
        except ValueError:
            value = -1
        if not label.strip() or not 0 <= value <= 1:
            raise TameezError(
                f"--threshold takes a label and a score from 0 to 1, as in offensive=0.8, not '{setting}'."
            )
        thresholds[label.strip()] = value
    return thresholds
