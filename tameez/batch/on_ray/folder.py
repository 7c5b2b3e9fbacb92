"""A run on Ray, into a folder of shards."""

import hashlib
import re
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from tameez.batch.checkpoint import Checkpoint
from tameez.batch.disk import move_whole
from tameez.batch.guards import check_output_folder
from tameez.batch.layout import FullLayout
from tameez.batch.model import PickledModel, uses_gpu
from tameez.batch.on_ray.cluster import connected
from tameez.batch.on_ray.shards import EndOfInput, ShardMaker, cut, shard_name
from tameez.batch.reading import Reading
from tameez.batch.run import Run
from tameez.batch.summary import Summary, summary_path
from tameez.dumps.writers.formats import FORMATS
from tameez.errors import TameezError

_SHARD = re.compile(r"part-\d{6,}\.(?:jsonl|parquet)")


class ShardFolder(Checkpoint):
    """Only the driver writes here, so no disk need be shared. `.tameez/NUMBER` is one shard's summary."""

    def __init__(self, run: Run, output: Path, *, force: bool) -> None:
        output = output if output.name not in ("", "..") else output.resolve()
        extension = output.suffix.lower().removeprefix(".")
        if extension in FORMATS and extension not in ("jsonl", "parquet"):
            raise TameezError(
                f"--engine ray cannot write .{extension}. Give -o a folder for JSON Lines, "
                "or one whose name ends in .parquet for Parquet."
            )
        if not run.named_paths or run.dump.fraction_read is None:
            raise TameezError("--engine ray reads files, which it can read again. Save the posts to one.")
        check_output_folder(run, output)
        super().__init__(run, output, output / ".tameez" / "run", force=force, resume=not force)
        if output.exists() and not output.is_dir():
            raise TameezError(f"{output} is a file, and --engine ray writes a folder. Name another.")
        if not self.folder.exists() and any(output.glob("[!.]*")):
            raise TameezError(f"{output} holds files that are no shards of ours. Give -o a new folder.")
        self._format = "parquet" if extension == "parquet" else "jsonl"
        self._success = output / "_SUCCESS"

    def earlier_run(self) -> Summary | None:
        return Summary.load(self.header) if self.header.exists() and self._shard_files() else None

    def finished_run(self) -> Summary | None:
        if not (self._success.exists() and summary_path(self.output).exists()):
            return None
        summary = Summary.load(summary_path(self.output))
        return summary if set(self._finished()) == set(range((summary.output or {})["shards"])) else None

    def work_files(self) -> list[Path]:
        return [self._success, *self._shard_files(), *self.folder.glob("[0-9]*")]

    def write(self, resuming: bool) -> None:
        try:
            self._sum_up(self._make_shards(resuming))
        except (TameezError, OSError, KeyboardInterrupt) as error:
            if self._shard_files():
                error.add_note(f"The finished shards are kept in {self.output}; a rerun skips them.")
            else:
                self.discard()
            raise
        self.run.summary.save(summary_path(self.output))  # Not renamed: the folder may be a disk of its own.
        self._success.touch()

    def _make_shards(self, resuming: bool) -> EndOfInput:
        run, options, layout = self.run, self.run.options, cast(FullLayout, self.run.layout)
        if self._format == "parquet":  # Every shard must have the same columns and types.
            reading = Reading(run.dump, options, run.progress)
            for done, (_, post) in enumerate(reading, 1):
                layout.note_post(post)
                run.progress("Finding the columns", done, reading.share(done))
        model, on_gpu = PickledModel(run.model, options.rewrites), uses_gpu(run.model)
        maker = ShardMaker(model, layout, self._format, replace(run.summary, inputs=[], warnings=[]))
        with run.watching_inputs(), connected(options.ray_address, options.workers, on_gpu):
            from tameez.batch.on_ray.actors import shard_files  # Only now may Ray be imported.

            if not resuming:  # Only now, so that a cluster out of reach costs no old shard.
                self.start()
            self._success.unlink(missing_ok=True)
            summary_path(self.output).unlink(missing_ok=True)
            if self._format == "parquet":
                self._upgrade_shards(layout)
            finished = self._finished()
            done, share, end = sum(part.counts["read"] for part in finished.values()), 0.0, None
            digests = {number: (part.output or {}).get("posts", "") for number, part in finished.items()}
            cut_the_rest = partial(cut, run.named_paths, options, digests)
            with closing(shard_files(cut_the_rest, maker, options.workers, on_gpu, run.notify)) as files:
                for file in files:
                    if isinstance(file, EndOfInput):
                        end = file
                        continue
                    # An old shard must never pass for this one by having the same size.
                    self._shard(file.number).unlink(missing_ok=True)
                    self.save(file.summary, self.folder / str(file.number))
                    self.draft("shard").write_bytes(file.content)
                    move_whole(self.draft("shard"), self._shard(file.number))
                    done, share = done + file.summary.counts["read"], max(share, file.share or 0)
                    run.progress(run.stage, done, share or None)
        if end is None or not self._finished().keys() >= set(range(end.shards)):
            raise TameezError(f"Ray has ended, but some shards are missing from {self.output}.")
        for file_path in set(self._shard_files()) - set(map(self._shard, range(end.shards))):
            file_path.unlink()  # Another release cut the input into more shards.
        return end

    def _upgrade_shards(self, layout: FullLayout) -> None:
        """Give an earlier release's shards today's columns. One that cannot have them is made again."""
        from tameez.dumps.writers.parquet import widen_parquet  # Importing pyarrow is slow.

        for number, part in self._finished().items():
            if part.tameez_version == self.run.summary.tameez_version:
                continue
            shard, draft = self._shard(number), self.draft("shard")
            is_kept = widen_parquet(shard, draft, layout.table([]).columns)
            shard.unlink()
            if is_kept:
                content = draft.read_bytes()
                file = {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
                self.save(replace(part, output=(part.output or {}) | file), self.folder / str(number))
                move_whole(draft, shard)

    def _sum_up(self, end: EndOfInput) -> None:
        summary, size, digest = self.run.summary, 0, hashlib.sha256()
        for _, part in sorted(self._finished().items()):
            summary.merge(part)
            file = part.output or {}
            size += file["bytes"]
            digest.update(f"{file['sha256']}  {file['name']}\n".encode())
        summary.notices, summary.sampled_from = end.notices, end.sampled_from
        summary.output = {
            "name": self.output.name,
            "bytes": size,
            "sha256": digest.hexdigest(),
            "format": self._format,
            "rows": summary.counts["read"],
            "shards": end.shards,
        }
        for message in end.warnings:
            self.run.warn(message)
        for number, record in enumerate(summary.unreadable, 1):
            self.run.warn_of_unreadable(number, record["source"], record["problem"])

    def _finished(self) -> dict[int, Summary]:
        """Each shard's summary, unless the shard was deleted or cut short since."""
        finished = {}
        for file in self.folder.glob("[0-9]*"):
            with suppress(OSError, TameezError, ValueError):
                number, summary = int(file.name), Summary.load(file)
                if self._shard(number).stat().st_size == (summary.output or {})["bytes"]:
                    finished[number] = summary
        return finished

    def _shard(self, number: int) -> Path:
        return self.output / shard_name(number, self._format)

    def _shard_files(self) -> list[Path]:
        return [file for file in self.output.iterdir() if _SHARD.fullmatch(file.name)]
