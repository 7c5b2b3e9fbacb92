"""A run from file to file: spool, then convert."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from tameez.batch.disk import move_whole
from tameez.batch.guards import check_output_path, describe_files, describe_inputs, require_local
from tameez.batch.judge import Judge
from tameez.batch.on_ray.run import write_shards
from tameez.batch.options import Options
from tameez.batch.publish import PUBLISHED_STATUSES
from tameez.batch.reading import Progress, Warn
from tameez.batch.row import Row
from tameez.batch.run import Run
from tameez.batch.spool import Spool
from tameez.batch.summary import Summary, summary_path
from tameez.dumps.writers.formats import DELIMITERS, format_of, write_table
from tameez.dumps.writers.jsonl import write_jsonl
from tameez.errors import TameezError

# A run that bad input stops sooner than this leaves nothing behind, so the mended command needs no --force.
_ROWS_WORTH_KEEPING = 2000


def run_dump(
    detoxifier: Judge,
    inputs: Path | str | Sequence[Path | str],
    output: Path | str,
    options: Options | None = None,
    *,
    force: bool = False,
    resume: bool = False,
    warn: Warn = warnings.warn,
    progress: Progress | None = None,
) -> Summary:
    """Write the results for every post in `inputs` to `output`, whose extension picks the format.

    `output` appears only when it is whole, with the returned summary beside it. `force` replaces an
    existing output, and `resume` goes on with a run that was stopped. On Ray, `output` is a folder.
    """
    paths = [inputs] if isinstance(inputs, Path | str) else list(inputs)
    if not paths:
        raise TameezError("No input was given. Name a file, a folder, or '-' for standard input.")
    run = Run(detoxifier, paths, options or Options(), warn=warn, progress=progress)
    return write_run(run, Path(output), force=force, resume=resume)


def write_run(run: Run, output: Path, *, force: bool, resume: bool) -> Summary:
    require_local(output)
    if run.options.engine == "ray":
        return write_shards(run, output, force=force)
    if format_of(output) not in DELIMITERS and run.options.raw_csv:
        raise TameezError("--raw-csv only applies to a .csv or .tsv output. Leave it out.")
    check_output_path(run, output)
    with Spool(output) as spool:
        resuming = resume and spool.holds_run()
        if not (force or resume):
            _require_free(output, spool)
        run.summary.inputs = describe_inputs(run)
        if resuming:
            _require_unchanged(run.summary, earlier := spool.earlier_run())
            run.warn_if_upgraded(earlier)
        if output.exists() and not force and not spool.has_claimed_output():
            if not resuming and (finished := _finished_earlier(run, output)):
                return finished
            raise _output_exists(output)
        if not resuming:
            spool.start(run.summary)
        try:
            if force:
                spool.claim_output()
            _fill(run, spool, output)
            _deliver(run, spool, output)
        except (OSError, KeyboardInterrupt) as error:
            error.add_note(f"The work so far is kept in {spool.folder}; add --resume to go on.")
            raise
        except TameezError as error:
            if not resuming and spool.length < _ROWS_WORTH_KEEPING:
                spool.discard()
            elif not resuming:
                error.add_note(f"The work so far is kept in {spool.folder}, for --resume on the same input.")
            raise
        spool.discard()
    return run.summary


def _fill(run: Run, spool: Spool, output: Path) -> None:
    needs_columns = run.options.publish or format_of(output) != "jsonl"
    for row in run.replay(spool.recall):
        if needs_columns:
            run.layout.note_columns(row)
    for row in run.rows():
        spool.append(row)
        if needs_columns:
            run.layout.note_columns(row)


def _deliver(run: Run, spool: Spool, output: Path) -> None:
    def rows() -> Iterator[Row]:
        for done, row in enumerate(spool, 1):
            run.progress("Writing", done, done / spool.length)
            yield row

    summary = run.summary
    format_name = format_of(output)
    draft = spool.scratch() / f"unfinished.{format_name}"
    if format_name == "jsonl":
        write_jsonl(draft, run.layout.records(rows()))
    else:
        write_table(draft, run.layout.table(rows()), raw_csv=run.options.raw_csv, warn=run.warn)
    written = sum(summary.counts[s] for s in (PUBLISHED_STATUSES if run.options.publish else ["read"]))
    [described] = describe_files([draft], "Checking the output", run.progress)
    summary.output = {**described, "name": output.name, "format": format_name, "rows": written}
    summary.save(summary_path(draft))

    if output.exists() and not spool.has_claimed_output():
        raise _output_exists(output)  # Something else made it while we ran.
    spool.claim_output()
    summary_path(output).unlink(missing_ok=True)  # An old summary must never vouch for a new output.
    move_whole(draft, output)
    move_whole(summary_path(draft), summary_path(output))


def _require_free(output: Path, spool: Spool) -> None:
    if spool.holds_run():
        raise TameezError(
            f"{spool.folder} holds an unfinished run. Add --resume to go on, or --force to start afresh."
        )
    if output.exists():
        raise _output_exists(output)


def _require_unchanged(summary: Summary, earlier: Summary) -> None:
    if changed := summary.differences(earlier):
        raise TameezError(
            f"Cannot resume: {' and '.join(changed)} changed since the run began. "
            "Repeat the run as it was, or start afresh with --force in place of --resume."
        )


def _finished_earlier(run: Run, output: Path) -> Summary | None:
    """The summary of this very run, if it has already ended. So a script can always pass --resume."""
    if not summary_path(output).exists():
        return None
    earlier = Summary.load(summary_path(output))
    _require_unchanged(run.summary, earlier)
    checksums = [file["sha256"] for file in earlier.inputs]
    [now] = describe_files([output], "Checking the output", run.progress)
    if not checksums or None in checksums or (earlier.output or {}).get("sha256") != now["sha256"]:
        return None
    return None if run.options.strict and earlier.unreadable else earlier


def _output_exists(output: Path) -> TameezError:
    return TameezError(f"{output} already exists. Add --force to replace it, or choose another output.")
