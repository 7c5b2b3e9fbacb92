"""Draw a blind sheet of rewrites of real test posts for a reader, and then tally the reader's marks.

    python -m scripts.read_rewrites draw FOLDER --command "old=old/bin/tameez detox {input} -o {output}"
    python -m scripts.read_rewrites tally FOLDER

`draw` writes posts.jsonl, sheet.csv and key.csv. The reader sees only the sheet, and marks with 1 or 0:

    civil        no profanity, insult, threat or sexual abuse remains; plain criticism is fine
    faithful     what the post says apart from the abuse is kept, and nothing false or odd is added
    grammatical  it reads no worse than the post, with no word missing, dangling or in the wrong script

A rewrite with all three is fit. Precision is the share of rewrites that are fit, and yield the share of posts
that end with a fit one. Other systems' results are JSON Lines with `text` and `output`, for posts.jsonl.
`--raw NAME=MODEL` adds a normalizer's raw outputs, beside deleting listed words.
The reader then overlooks letter case and spacing.
"""

import argparse
import json
import shlex
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from scripts.markdown_tables import print_table
from tameez import Detoxifier
from tameez.benchmark.rewriters import raw_rewriter, without_listed_words
from tameez.corpora.splits import PublicCorpora
from tameez.metrics.rewriting import comparable
from tameez.pipeline.policy import RULES
from tameez.runtime.normalizer import Normalizer
from tameez.text.escapes import unescaped
from tameez.text.scripts import script_of

# Each language and script: its corpora, and how many posts to draw.
STRATA = {
    ("English", "Latin"): (("uli-en", "olid"), 150),
    ("Hinglish and Hindi", "Latin"): (("bullyexplain", "uli-hi"), 100),
    ("Hinglish and Hindi", "Devanagari"): (("uli-hi", "macd-hi"), 50),
}
MARKS = ["civil", "faithful", "grammatical"]
HARMS = {rule.reason for rule in RULES}


def drawn_posts(detoxifier: Detoxifier, corpus: str | None) -> Iterator[dict]:
    """In a seeded order, among the test posts that reach the rewriter."""
    corpora = PublicCorpora()
    strata = {("English", "Latin"): ((corpus,), 150)} if corpus else STRATA
    for (language, script), (names, count) in strata.items():
        texts = (
            pd.concat(corpora.rows(name, "test")["text"] for name in names).map(unescaped).drop_duplicates()
        )
        texts = texts[(texts.map(script_of) == "latin") == (script == "Latin")].sample(frac=1, random_state=0)
        results = (each for each in map(detoxifier.detox, texts) if each.flags and each.reason not in HARMS)
        for result in islice(results, count):
            yield {"language": language, "script": script, "text": result.text, "output": result.output}


def outputs_in(path: Path, posts: pd.DataFrame) -> pd.Series:
    """A post that a system let through is its output too: the reader sees whether that was right."""
    records = map(json.loads, filter(None, path.read_text(encoding="utf-8").split("\n")))
    outputs = {record["text"]: record.get("output") for record in records}
    if missing := sum(text not in outputs for text in posts["text"]):
        raise SystemExit(f"{path} lacks {missing} of the posts. Run that system on posts.jsonl.")
    return posts["text"].map(outputs)


def draw(arguments: argparse.Namespace) -> None:
    folder = arguments.folder
    if (folder / "sheet.csv").exists() and pd.read_csv(folder / "sheet.csv")[MARKS].notna().any(axis=None):
        raise SystemExit(f"{folder / 'sheet.csv'} has marks in it. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    posts = pd.DataFrame(
        drawn_posts(Detoxifier(arguments.classifier, arguments.normalizer), arguments.corpus)
    )
    posts[["text"]].to_json(folder / "posts.jsonl", orient="records", lines=True, force_ascii=False)
    files = {name: Path(path) for name, path in arguments.outputs}
    for name, command in arguments.command:
        files[name] = folder / f"{name}.jsonl"
        files[name].unlink(missing_ok=True)
        places = {"input": folder / "posts.jsonl", "output": files[name]}
        subprocess.run([word.format(**places) for word in shlex.split(command)], check=True)
    systems = {"tameez": posts["output"]} | {name: outputs_in(path, posts) for name, path in files.items()}
    if raw := {name: raw_rewriter(Normalizer(path)) for name, path in arguments.raw}:
        for name, rewriter in (raw | {"delete listed words": without_listed_words}).items():
            systems[name] = posts["text"].map(rewriter).map(comparable).replace("", None)
    key = pd.concat(
        posts.assign(post=posts.index, system=name, output=each) for name, each in systems.items()
    )
    # One line for the same rewrite from two systems, so that it gets the same marks.
    sheet = key.dropna(subset="output").drop_duplicates(["post", "output"])[["post", "text", "output"]]
    sheet = sheet.sample(frac=1, random_state=0).sort_values("post", kind="stable")
    sheet.insert(0, "line", range(len(sheet)))
    key = key.merge(sheet[["line", "post", "output"]], how="left", on=["post", "output"])
    key[["system", "post", "language", "script", "line"]].to_csv(folder / "key.csv", index=False)
    sheet[["text", "output"]] = " " + sheet[["text", "output"]]  # or a spreadsheet could read a formula
    sheet.assign(**dict.fromkeys(MARKS)).to_csv(folder / "sheet.csv", index=False, encoding="utf-8-sig")


def tally(arguments: argparse.Namespace) -> None:
    sheet = pd.read_csv(arguments.folder / "sheet.csv")
    if unmarked := (~sheet[MARKS].isin([0, 1]).all(axis=1)).sum():
        raise SystemExit(f"{unmarked} rewrites lack a mark of 1 or 0. Fill them in.")
    key = pd.read_csv(arguments.folder / "key.csv").merge(sheet[["line", *MARKS]], how="left", on="line")
    rows = []
    for language, posts in key.groupby("language"):
        by_script = [(f"{language}, {script}", part) for script, part in posts.groupby("script")]
        for title, part in [(language, posts), *(by_script if len(by_script) > 1 else [])]:
            rows += [[title, system, *figures(each)] for system, each in part.groupby("system", sort=False)]
    shares = [f"% {name}" for name in (*MARKS, "precision", "yield")]
    print_table(["posts", "system", "drawn", "rewritten", *shares], rows)


def figures(posts: pd.DataFrame) -> list[object]:
    marks = posts.dropna(subset="line")[MARKS]
    fit = marks.min(axis=1)
    shares = [*marks.mean(), fit.mean(), fit.sum() / len(posts)]
    return [len(posts), len(marks), *(f"{100 * share:.0f}" for share in shares)]


def named(value: str) -> list[str]:
    if "=" not in value:
        raise argparse.ArgumentTypeError("give a name, then =")
    return value.split("=", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["draw", "tally"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--outputs", type=named, action="append", default=[], metavar="NAME=FILE")
    parser.add_argument("--command", type=named, action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--raw", type=named, action="append", default=[], metavar="NAME=MODEL")
    parser.add_argument("--corpus", help="draw from this English corpus alone")
    parser.add_argument("--classifier", type=Path)
    parser.add_argument("--normalizer", type=Path)
    arguments = parser.parse_args()
    (draw if arguments.step == "draw" else tally)(arguments)


if __name__ == "__main__":
    main()
