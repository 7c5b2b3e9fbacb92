"""A benchmark's tables for LaTeX, with booktabs as the only package."""

import unicodedata
from collections.abc import Sequence

from tameez.benchmark.tables import Table
from tameez.text.romanise import romanise

_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[*"},  # after \\, these would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}\allowbreak{}",  # signatures are longer than a line
    "±": r"$\pm$",
    "×": r"$\times$",
}


def latex_tables(tables: Sequence[Table]) -> str:
    return "\n".join([r"% Needs \usepackage{booktabs}.", *map(_table, tables)])


def escaped(text: str) -> str:
    """pdfLaTeX stops at a letter that its fonts lack, so the result is ASCII."""
    letters = unicodedata.normalize("NFKD", text if text.isascii() else romanise(text))
    return "".join(
        _ESCAPES.get(each, each if each.isascii() else "?")
        for each in letters
        if not unicodedata.combining(each)
    )


def _table(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            r"\toprule",
            line(table.header),
            r"\midrule",
            *map(line, table.body),
            r"\bottomrule",
            r"\end{tabular}",
            r"\par\smallskip\raggedright",
            *map(escaped, table.notes),
            r"\end{table}",
            "",
        ]
    )
