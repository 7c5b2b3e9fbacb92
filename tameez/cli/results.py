"""Sends a run's results to a file, a terminal or a pipe."""

import errno
import sys
from pathlib import Path

from rich.console import Console

from tameez.batch.guards import is_same_file
from tameez.batch.reading import Texts
from tameez.batch.run import Run
from tameez.batch.summary import summary_path
from tameez.cli.progress import ProgressReport
from tameez.cli.terminal import say
from tameez.cli.view import closing_words, show_result
from tameez.dumps.writers.jsonl import json_line
from tameez.errors import TameezError


def send(run: Run, report: ProgressReport, output: Path | None, *, force: bool, resume: bool) -> None:
    """`output` is what -o gave: a file, or - for JSON Lines even on a terminal."""
    if output and output != Path("-"):
        _to_file(run, report, output, force=force, resume=resume)
    elif output is None and sys.stdout.isatty() and not run.options.publish:
        _to_terminal(run, report)
    else:
        _to_pipe(run, report)


def _to_file(run: Run, report: ProgressReport, output: Path, *, force: bool, resume: bool) -> None:
    from tameez.batch.files import write_run  # A quick --text should not wait for this import.

    with report:
        summary = write_run(run, output, force=force, resume=resume)
    say(closing_words(summary))
    rows = (summary.output or {})["rows"]
    say(f"{output} holds {rows:,} row{'s' * (rows != 1)}; the summary is in {summary_path(output)}")


def _to_terminal(run: Run, report: ProgressReport) -> None:
    console = Console(soft_wrap=True)
    typed = isinstance(run.dump, Texts)
    with report:
        for row in run.rows():
            report.stop()  # From here on, the results themselves show the progress.
            console.print(show_result(row.result, with_source=not typed, all_scores=not run.options.rewrites))
    _close(run)


def _to_pipe(run: Run, report: ProgressReport) -> None:
    for path in run.dump.files:
        if is_same_file(sys.stdout, path):
            raise TameezError(f"Standard output goes to {path}, which is the input. Send it elsewhere.")
    with report:
        if sys.stdout.isatty():
            report.stop()
        for record in run.layout.records(run.rows()):
            _write_at_once(json_line(record))
    _close(run)


def _write_at_once(line: bytes) -> None:
    try:
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
    except OSError as error:
        if error.errno == errno.EINVAL:  # How Windows says that the reader has gone.
            raise BrokenPipeError from error
        raise


def _close(run: Run) -> None:
    if not isinstance(run.dump, Texts):
        say(closing_words(run.summary))
