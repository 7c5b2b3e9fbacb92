"""A run into one file. Its rows wait in the folder OUTPUT.partial until they can all be converted."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from tameez.batch.checkpoint import Checkpoint
from tameez.batch.disk import move_whole
from tameez.batch.guards import check_output_path, describe_files
from tameez.batch.publish import PUBLISHED_STATUSES
from tameez.batch.row import Row, decode_post, decode_result, encode_post, encode_result
from tameez.batch.run import Run
from tameez.batch.summary import Summary, spool_folder, summary_path
from tameez.dumps.writers.formats import DELIMITERS, format_of, write_table
from tameez.dumps.writers.jsonl import write_jsonl
from tameez.errors import TameezError

# A run that bad input stops sooner than this leaves nothing behind, so the mended command needs no --force.
_ROWS_WORTH_KEEPING = 2000
_OUR_FILES = {"run.json", "rows", "may-replace-output", "scratch", "lock"}


class Spool(Checkpoint):
    """One line a row, written at once, so that a killed run loses only the posts then in the models."""

    def __init__(self, run: Run, output: Path, *, force: bool, resume: bool) -> None:
        self._format = format_of(output)
        if self._format not in DELIMITERS and run.options.raw_csv:
            raise TameezError("--raw-csv only applies to a .csv or .tsv output. Leave it out.")
        check_output_path(run, output)
        super().__init__(run, output, spool_folder(output) / "run.json", force=force, resume=resume)
        if self.folder.is_file() or any(entry.name not in _OUR_FILES for entry in self.folder.glob("[!.]*")):
            raise TameezError(f"{self.folder} is in the way, and tameez did not make it. Move it elsewhere.")
        self._rows = self.folder / "rows"
        # While this exists, the file at the output's path is the run's to replace, after a resume too.
        self._claim = self.folder / "may-replace-output"
        if not (resume or self.header.exists()):
            self._require_replaceable()

    def earlier_run(self) -> Summary | None:
        if self.header.exists():
            return Summary.load(self.header)
        has_ended = not self.force and self.output.exists() and summary_path(self.output).exists()
        return Summary.load(summary_path(self.output)) if has_ended else None

    def finished_run(self) -> Summary | None:
        if self.header.exists():
            return None
        summary = Summary.load(summary_path(self.output))
        checksums = [file["sha256"] for file in summary.inputs]
        [now] = describe_files([self.output], "Checking the output", self.run.progress)
        is_whole = (summary.output or {}).get("sha256") == now["sha256"]
        return summary if is_whole and checksums and None not in checksums else None

    def work_files(self) -> list[Path]:
        return [self._rows, self._claim]

    def write(self, resuming: bool) -> None:
        self._require_replaceable()
        if not resuming:
            self.start()
        try:
            if self.force:
                self._claim.touch()
            self._fill()
            self._convert()
        except (OSError, KeyboardInterrupt) as error:
            error.add_note(f"The work so far is kept in {self.folder}; add --resume to go on.")
            raise
        except TameezError as error:
            if not resuming and self.run.summary.counts["read"] < _ROWS_WORTH_KEEPING:
                self.discard()
            elif not resuming:
                error.add_note(f"The work so far is kept in {self.folder}, for --resume on the same input.")
            raise
        self.discard()

    def _fill(self) -> None:
        run = self.run
        needs_columns = run.options.publish or self._format != "jsonl"
        self._rows.touch()
        with self._rows.open("r+b") as file, closing(run.rows()) as new_rows:
            for row in chain(self._recall(file), _appended(new_rows, file)):
                if needs_columns:
                    run.layout.note_columns(row)

    def _recall(self, file: BinaryIO) -> Iterator[Row]:
        """The stored rows that still hold. A torn line, and whatever follows it, is cut off."""
        end = 0
        for line in file:
            stored = _decoded(line)
            if not (row := stored and self.run.skip(stored)):
                break
            end += len(line)
            yield row
        file.seek(end)
        file.truncate()

    def _convert(self) -> None:
        run, summary = self.run, self.run.summary
        draft = self.draft(f"unfinished.{self._format}")
        with closing(self._stored_rows()) as rows:
            if self._format == "jsonl":
                write_jsonl(draft, run.layout.records(rows))
            else:
                write_table(draft, run.layout.table(rows), raw_csv=run.options.raw_csv, warn=run.warn)
        written = sum(summary.counts[s] for s in (PUBLISHED_STATUSES if run.options.publish else ["read"]))
        [described] = describe_files([draft], "Checking the output", run.progress)
        summary.output = {**described, "name": self.output.name, "format": self._format, "rows": written}
        summary.save(summary_path(draft))

        self._require_replaceable()  # Something else may have made it meanwhile.
        self._claim.touch()
        summary_path(self.output).unlink(missing_ok=True)  # An old summary must never vouch for a new output.
        move_whole(draft, self.output)
        move_whole(summary_path(draft), summary_path(self.output))

    def _stored_rows(self) -> Generator[Row, None, None]:
        with self._rows.open("rb") as file:
            for done, line in enumerate(file, 1):
                self.run.progress("Writing", done, done / self.run.summary.counts["read"])
                post, _, result = line.partition(b"\t")
                yield Row(decode_post(post), decode_result(result))

    def _require_replaceable(self) -> None:
        if self.output.exists() and not self.force and not (self.header.exists() and self._claim.exists()):
            raise TameezError(
                f"{self.output} already exists. Add --force to replace it, or choose another output."
            )


def _appended(rows: Iterator[Row], file: BinaryIO) -> Iterator[Row]:
    for row in rows:
        file.write(b"%b\t%b\n" % (encode_post(row.post), encode_result(row.result)))
        file.flush()
        yield row


def _decoded(line: bytes) -> Row | None:
    post, _, result = line.partition(b"\t")
    try:
        return Row(decode_post(post), decode_result(result)) if line.endswith(b"\n") else None
    except (ValueError, TypeError, KeyError):
        return None
