"""`tameez detox` and `tameez classify`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from tameez.batch.options import Options
from tameez.cli.model_options import (
    ChatModel,
    ChatUrl,
    Classifier,
    Device,
    Fast,
    Mask,
    ModelChoice,
    NoFirstStage,
    Normalizer,
    Terms,
    Threshold,
)
from tameez.cli.options import READING, SPEED, WRITING, option
from tameez.cli.run_options import (
    Force,
    Output,
    RawCsv,
    Resume,
    Sample,
    Seed,
    Strict,
    Workers,
    check_output_options,
)
from tameez.cli.terminal import warn
from tameez.errors import TameezError

Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="INPUT", help="Files or folders of posts; - is standard input."),
]
Text = Annotated[
    list[str] | None,
    option("--text", help="A post, in place of INPUT. Repeatable.", panel=READING, metavar="TEXT"),
]
TextColumn = Annotated[
    list[str] | None,
    option("--text-column", help="A column of posts. Repeatable.", panel=READING, metavar="NAME"),
]
IdColumn = Annotated[
    str | None, option("--id-column", help="The column of ids.", panel=READING, metavar="NAME")
]
Publish = Annotated[
    bool, option("--publish", help="Write only clean and rewritten posts, masked to share.", panel=WRITING)
]
Keep = Annotated[
    list[str] | None,
    option("--keep", help="A column for --publish to keep. Repeatable.", panel=WRITING, metavar="NAME"),
]
Engine = Annotated[
    Literal["local", "ray"],
    option(
        "--engine",
        help="local, or ray: -o is then a folder of JSON Lines shards, or of Parquet if named *.parquet.",
        panel=SPEED,
        metavar="ENGINE",
    ),
]
RayAddress = Annotated[
    str | None,
    option("--ray-address", help="A running cluster: auto or HOST:PORT.", panel=SPEED, metavar="ADDRESS"),
]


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
    mask: Mask = False,
    chat_url: ChatUrl = None,
    chat_model: ChatModel = None,
    fast: Fast = False,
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
    models = ModelChoice(
        classifier, normalizer, threshold, terms, no_first_stage, device, mask, chat_url, chat_model, fast
    )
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
    models = ModelChoice(classifier, None, threshold, terms, no_first_stage, device)
    _run(inputs, text, output, options, models, force=force, resume=resume)


def _run(
    inputs: list[str] | None,
    texts: list[str] | None,
    output: Path | None,
    options: Options,
    models: ModelChoice,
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
    detoxifier = models.detoxifier()

    from tameez.batch.reading import Texts
    from tameez.batch.run import Run
    from tameez.cli import results
    from tameez.cli.progress import ProgressReport

    report = ProgressReport()
    run = Run(detoxifier, Texts(texts) if texts else inputs or ["-"], options, warn=warn, progress=report)
    results.send(run, report, output, force=force, resume=resume)
