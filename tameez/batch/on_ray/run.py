"""A run from files to a folder of shards."""

import hashlib
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from tameez.batch.guards import check_output_folder, describe_inputs
from tameez.batch.judge import PackedJudge, uses_gpu
from tameez.batch.layout import FullLayout
from tameez.batch.on_ray.folder import ShardFolder
from tameez.batch.on_ray.shards import EndOfInput, ShardMaker, cut
from tameez.batch.reading import Reading, unreadable
from tameez.batch.run import Run
from tameez.batch.summary import Summary
from tameez.dumps.reading import Dump
from tameez.dumps.writers.formats import FORMATS
from tameez.errors import TameezError, needs_extra


def write_shards(run: Run, output: Path, *, force: bool) -> Summary:
    """Make the shards that `output` lacks."""
    output = output if output.name not in ("", "..") else output.resolve()
    format_name = _format_of(output)
    if not run.named_paths or run.dump.fraction_read is None:
        raise TameezError("--engine ray reads files, which it can read again. Save the posts to one.")
    check_output_folder(run, output)
    with ShardFolder(output, format_name) as folder:
        run.summary.inputs = describe_inputs(run)
        earlier = None if force else folder.earlier_run()
        if earlier and (changed := run.summary.differences(earlier)):
            raise TameezError(
                f"{output} holds the shards of another run: {' and '.join(changed)} changed since. "
                "Repeat that run as it was, choose another output, or start afresh with --force."
            )
        if earlier and (whole := folder.whole_run()):
            if run.options.strict and whole.unreadable:
                raise unreadable(**whole.unreadable[0])
            return whole
        if earlier:
            run.warn_if_upgraded(earlier)
        try:
            end = _make_shards(run, folder, format_name, afresh=not earlier)
        except (TameezError, OSError, KeyboardInterrupt) as error:
            if folder.finished():
                error.add_note(f"The finished shards are kept in {output}; a rerun skips them.")
            raise
        _sum_up(run, folder, end, format_name)
        folder.mark_whole(run.summary)
    return run.summary


def _format_of(output: Path) -> str:
    extension = output.suffix.lower().removeprefix(".")
    if extension in FORMATS and extension not in ("jsonl", "parquet"):
        raise TameezError(
            f"--engine ray cannot write .{extension}. Give -o a folder for JSON Lines, "
            "or one whose name ends in .parquet for Parquet."
        )
    return "parquet" if extension == "parquet" else "jsonl"


def _make_shards(run: Run, folder: ShardFolder, format_name: str, *, afresh: bool) -> EndOfInput:
    with needs_extra("ray"):
        from tameez.batch.on_ray.cluster import connected, shard_files

    options, on_gpu = run.options, uses_gpu(run.judge)
    layout = cast(FullLayout, run.layout)
    if format_name == "parquet":
        _note_columns(run, layout)
    maker = ShardMaker(layout, format_name, replace(run.summary, inputs=[], warnings=[]))
    judge = PackedJudge.of(run.judge, options.rewrites)
    with run.watching_inputs(), connected(options.ray_address, options.workers, on_gpu):
        if afresh:  # Only now, so that a cluster out of reach costs no old shard.
            folder.start(run.summary)
        folder.mark_unfinished()
        finished = {number: folder.summary_of(number) for number in folder.finished()}
        done = sum(part.counts["read"] for part in finished.values())
        digests = {number: (part.output or {}).get("posts", "") for number, part in finished.items()}
        cut_the_rest = partial(cut, run.named_paths, options, digests)
        end, share = None, 0.0
        with closing(shard_files(cut_the_rest, maker, judge, options.workers, on_gpu)) as files:
            for file in files:
                if isinstance(file, EndOfInput):
                    end = file
                    continue
                folder.add(file)
                done, share = done + file.summary.counts["read"], max(share, file.share or 0)
                run.progress(run.stage, done, share or None)
    if end is None or folder.finished() != set(range(end.shards)):
        raise TameezError(f"Ray has ended, but some shards are missing from {folder.path}.")
    return end


def _note_columns(run: Run, layout: FullLayout) -> None:
    """Every shard must have the same columns and types, so the input is read once beforehand."""
    options = run.options
    dump = Dump(run.named_paths, text_column=options.text_column, id_column=options.id_column, warn=_ignore)
    reading = Reading(dump, options, run.progress)
    for done, (_, post) in enumerate(reading, 1):
        layout.note_post(post)
        run.progress("Finding the columns", done, reading.share(done))


def _ignore(warning: str) -> None:
    """The second reading gives it."""


def _sum_up(run: Run, folder: ShardFolder, end: EndOfInput, format_name: str) -> None:
    summary = run.summary
    size, digest = 0, hashlib.sha256()
    for number in range(end.shards):
        part = folder.summary_of(number)
        summary.merge(part)
        file = part.output or {}
        size += file["bytes"]
        digest.update(f"{file['sha256']}  {file['name']}\n".encode())
    summary.notices, summary.sampled_from = end.notices, end.sampled_from
    summary.output = {
        "name": folder.path.name,
        "bytes": size,
        "sha256": digest.hexdigest(),
        "format": format_name,
        "rows": summary.counts["read"],
        "shards": end.shards,
    }
    for message in end.warnings:
        run.warn(message)
    for number, record in enumerate(summary.unreadable, 1):
        run.warn_of_unreadable(number, record["source"], record["problem"])
