"""Figures as Markdown tables, which read well in a terminal too."""

from collections.abc import Sequence
from typing import NamedTuple

from tameez.metrics.rewriting import COLLAPSE_LIMITS, j_signature


class Column(NamedTuple):
    title: str
    digits: int


class Table(NamedTuple):
    header: list[str]
    body: list[list[str]]
    notes: list[str]


COLUMNS = {
    "accuracy": Column("accuracy", 1),
    "macro_f1": Column("macro-F1", 1),
    "bleu": Column("BLEU", 1),
    "self_bleu": Column("self-BLEU", 1),
    "chrf": Column("chrF", 3),
    "sta": Column("STA", 3),
    "sim": Column("SIM", 3),
    "j": Column("J", 3),
    "fit": Column("fit (our ranker)", 2),
    "answered": Column("not withheld", 2),
    "copied": Column("copied", 2),
    "stock_phrase": Column("one phrase", 2),
}
_COLLAPSES = {"copied": "copying", "stock_phrase": "one stock phrase", "empty": "writing nothing"}


def markdown_table(rows: Sequence[dict], notes: Sequence[str] = ()) -> str:
    return "\n".join(
        "\n".join([grid(table.header, table.body), *table.notes, ""]) for table in tables_of(rows, notes)
    )


def tables_of(rows: Sequence[dict], more_notes: Sequence[str] = ()) -> list[Table]:
    """A benchmark's rows, then the normalizers coupled to them if there are any."""
    can_withhold = any("missing" in row for row in rows)
    hidden = ("stock_phrase",) if can_withhold else ("stock_phrase", "answered")
    names = [name for name in COLUMNS if name not in hidden and any(name in row for row in rows)]
    tests = [row["paired_test"] for row in rows if "paired_test" in row]
    columns = [*names, *(["p"] if tests else [])]
    header = ["model", *map(title, columns)]
    body = [[row["model"], *(cell(row, name) for name in columns)] for row in rows]

    notes = [f"{rows[0]['posts']:,} test posts."]
    if any(row.get("spread") for row in rows):
        notes.append(f"Mean ± standard deviation of {max(len(row['seeds']) for row in rows)} seeds.")
    if tests:
        measure = "macro-F1" if "macro_f1" in names else "J" if "j" in names else "STA × SIM"
        notes.append(f"p: paired bootstrap of {measure} against {tests[0]['against']}.")
    notes += [
        *judge_notes(rows[0]),
        *fit_notes(rows),
        *(missing_note(row["model"], row) for row in rows if row.get("missing")),
        *(_given_note(row) for row in rows if "seen_posts" in row),
        *_collapse_notes(rows),
        *more_notes,
    ]
    coupled = [row["coupled"] for row in rows if "coupled" in row]
    return [Table(header, body, notes), *(tables_of(coupled) if coupled else [])]


def judge_notes(figures: dict) -> list[str]:
    if not (judges := figures.get("judges")):
        return []
    accuracy = f" ({judges['sta_dev_accuracy']}% accurate on dev)" if "sta_dev_accuracy" in judges else ""
    signature = [f"J: {j_signature(judges)}"] if "j" in figures else []
    return [f"STA by {judges['sta']}{accuracy}. SIM by {judges['sim']}.", *signature]


def fit_notes(rows: Sequence[dict]) -> list[str]:
    digests = {
        each for row in rows if "fit" in row for each in row.get("fit_judges") or [row["judges"]["fit"]]
    }
    if not digests:
        return []
    note = (
        f"fit: the share that the bundled ranker ({', '.join(sorted(digests))}) would publish. "
        "It is our own model's opinion, and favours our own rewrites."
    )
    return [note + " The runs were judged by different versions of it." * (len(digests) > 1)]


def missing_note(name: str, figures: dict) -> str:
    missing, posts = figures["missing"], figures["posts"]
    return f"{name} is missing {missing:,} of the {posts:,} posts, which count as withheld."


def grid(header: Sequence[str], body: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * width if at < text_columns else "-" * (width - 1) + ":" for at, width in enumerate(widths)]

    def line(cells: Sequence[str]) -> str:
        aligned = [
            (str.ljust if at < text_columns else str.rjust)(text, widths[at]) for at, text in enumerate(cells)
        ]
        return f"| {' | '.join(aligned)} |\n"

    return "".join(map(line, [header, rule, *body]))


def title(name: str) -> str:
    return name if name == "p" else COLUMNS[name].title


def cell(row: dict, name: str) -> str:
    """Blank where a stored run lacks the figure."""
    if name == "p":
        return f"{row['paired_test']['p_value']:.3f}" if "paired_test" in row else ""
    if name not in row:
        return ""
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
    # A raw output is never withheld, though one in a file may be.
    rows = [row if "missing" in row else row | {"empty": 1 - row.get("answered", 1)} for row in rows]
    return [
        f"{row['model']} collapsed into {_COLLAPSES[name]} ({row[name]:.0%} of posts)."
        for row in rows
        for name, limit in COLLAPSE_LIMITS.items()
        if row.get(name, 0) > limit and row["model"] != "copy the input"
    ]
