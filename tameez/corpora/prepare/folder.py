"""A prepared corpus on disk."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tameez.corpora.prepare.plot import draw
from tameez.corpora.prepare.rows import Row, kept
from tameez.corpora.prepare.statistics import Statistics, class_order
from tameez.corpora.split_names import SPLITS, Split
from tameez.dumps.writers.jsonl import write_jsonl
from tameez.dumps.writers.values import whole_characters
from tameez.errors import TameezError

FORMAT_VERSION = 1
MANIFEST = "corpus.json"
PLOT = "statistics.png"
DROPPED = "dropped.jsonl"
# The manifest is put in place last, so that a half-written folder never passes for a corpus.
FILES = (*(f"{split}.jsonl" for split in SPLITS), DROPPED, PLOT, MANIFEST)


@dataclass(frozen=True, slots=True)
class Examples:
    """Each label is a position in the corpus's `classes`."""

    texts: list[str]
    labels: list[int]


@dataclass(frozen=True, slots=True)
class PreparedCorpus:
    classes: tuple[str, ...]
    splits: dict[Split, Examples]


def load_corpus(folder: Path | str) -> PreparedCorpus:
    """Read a folder that `tameez corpora prepare` wrote."""
    folder = Path(folder)
    classes = _classes_in(folder / MANIFEST)
    return PreparedCorpus(
        classes, {split: _examples_in(folder / f"{split}.jsonl", classes) for split in SPLITS}
    )


def check_folder(folder: Path, inputs: Sequence[Path], force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise TameezError(f"{folder} is a file, and a corpus is a folder. Give another name.")
    existing = [folder / name for name in FILES if (folder / name).exists()]
    for path in existing:
        if any(map(path.samefile, inputs)):
            raise TameezError(f"The corpus would overwrite the input {path}. Give another folder.")
    if existing and not force:
        raise TameezError(f"{existing[0]} already exists. Give another folder, or add --force.")


def save_corpus(
    folder: Path,
    rows: Sequence[Row],
    statistics: Statistics,
    settings: dict[str, Any],
    warn: Callable[[str], None],
) -> None:
    """Other files in the folder, such as the sheet, are left alone."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "classes": sorted({str(row.label) for row in kept(rows)}, key=class_order),
        "settings": settings,
        "statistics": {"read": statistics.read, "kept": statistics.kept, **asdict(statistics)},
    }
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".tameez-") as scratch:
        draft = Path(scratch)
        for split in SPLITS:
            write_jsonl(draft / f"{split}.jsonl", (_record(row) for row in kept(rows) if row.split == split))
        write_jsonl(draft / DROPPED, (_record(row) for row in rows if row.dropped))
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        try:
            draw(statistics, draft / PLOT)
        except TameezError as error:
            warn(f"The corpus is complete, but the plot was not drawn. {error}")
        for name in reversed(FILES):
            (folder / name).unlink(missing_ok=True)
        for name in FILES:
            if (draft / name).exists():
                (draft / name).replace(folder / name)


def _record(row: Row) -> dict[str, Any]:
    text = row.original if row.dropped else whole_characters(row.cleaned)
    ending = {"reason": row.dropped} if row.dropped else {"group": row.group}
    return {
        "id": row.id,
        "source": row.source,
        "text": text,
        "label": row.label,
        "script": row.script,
        **ending,
    }


def _classes_in(manifest: Path) -> tuple[str, ...]:
    if not manifest.is_file():
        raise TameezError(
            f"{manifest.parent} is not a prepared corpus: it has no {MANIFEST}. "
            "Make one with `tameez corpora prepare`."
        )
    try:
        saved = json.loads(manifest.read_bytes())
        if saved["format_version"] > FORMAT_VERSION:
            raise TameezError(f"{manifest.parent} was prepared by a newer tameez. Upgrade tameez to read it.")
        return tuple(map(str, saved["classes"]))
    except (ValueError, KeyError, TypeError) as error:
        raise TameezError(f"{manifest} is damaged. Prepare the corpus again.") from error


def _examples_in(path: Path, classes: tuple[str, ...]) -> Examples:
    if not path.is_file():
        raise TameezError(f"{path} is missing. Prepare the corpus again.")
    examples = Examples([], [])
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            examples.texts.append(whole_characters(record["text"]))
            examples.labels.append(classes.index(str(record["label"])))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TameezError(
                f"Line {number} of {path} is not a text with one of the corpus's classes. "
                "Mend it, or prepare the corpus again."
            ) from error
    return examples
