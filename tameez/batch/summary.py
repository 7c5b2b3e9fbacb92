"""The account of a run, kept beside its output as OUTPUT.summary.json."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tameez.batch.row import Row
from tameez.errors import TameezError
from tameez.text.escapes import unescaped

FORMAT_VERSION = 1
# Lists in a summary stop here, so that it stays small however bad the input is.
MAX_LISTED = 100
STATUSES = {
    "detox": ("clean", "rewritten", "masked", "withheld", "skipped"),
    "classify": ("clean", "flagged", "skipped"),
}


@dataclass(slots=True, kw_only=True)
class Summary:
    """docs/results.md explains each field. It holds no time, so the same run gives the same bytes."""

    format_version: int = FORMAT_VERSION
    tameez_version: str
    task: str
    models: dict[str, Any]
    settings: dict[str, Any]
    inputs: list[dict[str, Any]] = field(default_factory=list)
    output: dict[str, Any] | None = None
    counts: dict[str, int]
    reasons: dict[str, int] = field(default_factory=dict)
    flags: dict[str, int] = field(default_factory=dict)
    scripts: dict[str, int] = field(default_factory=dict)
    columns: dict[str, int] = field(default_factory=dict)
    decoded: int = 0
    notices: int = 0
    sampled_from: int | None = None
    unreadable: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, row: Row) -> None:
        result = row.result
        self.counts["read"] += 1
        _count(self.counts, result.status)
        _count(self.scripts, result.script)
        for label in result.flags:
            _count(self.flags, label)
        if result.reason:
            _count(self.reasons, result.reason)
        if row.post.column:
            _count(self.columns, row.post.column)
        if (text := row.post.text) and text != result.text and unescaped(text) != text:
            self.decoded += 1
        if row.post.problem and len(self.unreadable) < MAX_LISTED:
            self.unreadable.append({"source": row.post.source, "problem": row.post.problem})

    def merge(self, later: "Summary") -> None:
        """Count the rows that another summary has counted, as if they had been added here."""
        for name in ("counts", "reasons", "flags", "scripts", "columns"):
            for key, count in getattr(later, name).items():
                _count(getattr(self, name), key, count)
        self.decoded += later.decoded
        self.unreadable = [*self.unreadable, *later.unreadable][:MAX_LISTED]

    def save(self, path: Path) -> None:
        path.write_bytes(f"{json.dumps(asdict(self), indent=2)}\n".encode())

    @classmethod
    def load(cls, path: Path) -> "Summary":
        try:
            values = json.loads(path.read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise TameezError(f"{path} was written by a newer tameez. Upgrade tameez to read it.")
            return cls(**values)
        except (ValueError, TypeError, KeyError) as error:
            raise TameezError(f"{path} is damaged. Run again with --force to start afresh.") from error

    def differences(self, earlier: "Summary") -> list[str]:
        """What the user has changed since an earlier run, in words. An upgrade is no such change."""
        is_upgrade = self.tameez_version != earlier.tameez_version
        now, then = (_beyond_upgrades(run.models) if is_upgrade else run.models for run in (self, earlier))
        parts = {
            "the input": self.inputs != earlier.inputs,
            "the models or their settings": any(now.get(kind) != entry for kind, entry in then.items()),
            "the command": self.task != earlier.task,
        }
        # --strict changes no result, and a run that it stopped should be able to go on without it.
        parts |= {
            f"--{name.replace('_', '-')}": self.settings.get(name) != value
            for name, value in earlier.settings.items()
            if name != "strict"
        }
        return [part for part, has_changed in parts.items() if has_changed]


def summary_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.summary.json")


def spool_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.partial")


def _count(counts: dict[str, int], name: str, count: int = 1) -> None:
    counts[name] = counts.get(name, 0) + count


def _beyond_upgrades(models: dict[str, Any]) -> dict[str, Any]:
    """Without what a release may bring: new bundled weights with their own labels, and a newer OCR."""
    kept: dict[str, Any] = {"mask": False, "fast": False} | models  # 0.1.0 had neither
    kept.pop("rewriter", None)  # always the bundled one
    if "ocr" in kept:
        kept["ocr"] = [kept["ocr"].get(choice) for choice in ("engine", "languages")]
    for kind in ("classifier", "normalizer", "ranker"):
        if kept.get(kind, {}).get("name") == "bundled":
            kept[kind] = {"name": "bundled"}
    if kept.get("classifier") == {"name": "bundled"}:
        kept.pop("thresholds", None)  # Those that the user gave are in `given_thresholds`.
    return kept
