"""Figures as Markdown tables, which read well in a terminal too."""

from collections.abc import Sequence
from typing import NamedTuple

from tameez.metrics.rewriting import COLLAPSE_LIMITS


class Column(NamedTuple):
    title: str
    digits: int


COLUMNS = {
    "accuracy": Column("accuracy", 1),
    "macro_f1": Column("macro-F1", 1),
    "bleu": Column("BLEU", 1),
    "self_bleu": Column("self-BLEU", 1),
    "chrf": Column("chrF", 3),
    "sta": Column("STA", 3),
    "sim": Column("SIM", 3),
    "j": Column("J", 3),
    "answered": Column("not withheld", 2),
    "copied": Column("copied", 2),
    "stock_phrase": Column("one phrase", 2),
}
_COLLAPSES = {"copied": "copying", "stock_phrase": "one stock phrase", "empty": "writing nothing"}


def markdown_table(rows: Sequence[dict]) -> str:
    """A benchmark's rows, then the normalizers coupled to them if there are any."""
    names = [name for name in COLUMNS if name in rows[0] and name not in ("answered", "stock_phrase")]
    tests = [row["paired_test"] for row in rows if "paired_test" in row]
    header = ["model", *(COLUMNS[name].title for name in names), *(["p"] if tests else [])]
    body = []
    for row in rows:
        p_value = f"{row['paired_test']['p_value']:.3f}" if "paired_test" in row else ""
        body.append([row["model"], *(_figure(row, name) for name in names), *([p_value] if tests else [])])

    notes = [f"{rows[0]['posts']:,} test posts."]
    if any(row.get("spread") for row in rows):
        notes.append(f"Mean ± standard deviation of {max(len(row['seeds']) for row in rows)} seeds.")
    if tests:
        measure = "macro-F1" if "macro_f1" in names else "J" if "j" in names else "STA × SIM"
        notes.append(f"p: paired bootstrap of {measure} against {tests[0]['against']}.")
    notes += [
        *judge_notes(rows[0]),
        *(_given_note(row) for row in rows if "seen_posts" in row),
        *_collapse_notes(rows),
    ]
    coupled = [row["coupled"] for row in rows if "coupled" in row]
    return "\n".join([grid(header, body), *notes, *(["", markdown_table(coupled)] if coupled else [""])])


def judge_notes(figures: dict) -> list[str]:
    if not (judges := figures.get("judges")):
        return []
    accuracy = f" ({judges['sta_dev_accuracy']}% accurate on dev)" if "sta_dev_accuracy" in judges else ""
    return [f"STA by {judges['sta']}{accuracy}. SIM by {judges['sim']}."]


def grid(header: Sequence[str], body: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * width if at < text_columns else "-" * (width - 1) + ":" for at, width in enumerate(widths)]

    def line(cells: Sequence[str]) -> str:
        aligned = [
            (str.ljust if at < text_columns else str.rjust)(cell, widths[at]) for at, cell in enumerate(cells)
        ]
        return f"| {' | '.join(aligned)} |\n"

    return "".join(map(line, [header, rule, *body]))


def _figure(row: dict, name: str) -> str:
    digits, spread = COLUMNS[name].digits, row.get("spread", {}).get(name)
    return f"{row[name]:.{digits}f}" + ("" if spread is None else f" ± {spread:.{digits}f}")


def _given_note(row: dict) -> str:
    if (seen := row["seen_posts"]) is None:
        verdict = "It may have seen the test posts: it, or the model that it started from, has no record."
    elif seen:
        verdict = f"It saw {seen:,} of the test posts then, so its figures flatter it."
    else:
        verdict = "It saw none of the test posts."
    return f"{row['model']} was trained beforehand, on its own budget. {verdict}"


def _collapse_notes(rows: Sequence[dict]) -> list[str]:
    rows = [row | {"empty": 1 - row.get("answered", 1)} for row in rows]  # a raw output is never withheld
    return [
        f"{row['model']} collapsed into {_COLLAPSES[name]} ({row[name]:.0%} of posts)."
        for row in rows
        for name, limit in COLLAPSE_LIMITS.items()
        if row.get(name, 0) > limit and row["model"] != "copy the input"
    ]
