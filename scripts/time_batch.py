"""Time whole tameez commands beside Detoxify and alt-profanity-check, and print Markdown tables.

python -m scripts.time_batch
python -m scripts.time_batch --long-run 1000000

It needs the `train` extra and an otherwise idle machine.
"""

import argparse
import json
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from loky import cpu_count

from scripts.markdown_tables import print_table
from tameez import load_posts
from tameez.corpora.splits import PublicCorpora
from tameez.metrics.classification import macro_f1

TAMEEZ = [sys.executable, "-m", "tameez"]
POSTS = 20_000
# Every rival may use every core, whatever this shell asks of its own programs.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.endswith(("_NUM_THREADS", "_THREAD_LIMIT"))
}

# Detoxify's own weights at their quickest, in batches sorted by length.
# Loading and the first batch go untimed, since they would weigh on so small a sample.
BASELINE = """
import json, sys, time, torch, transformers
name, path, cores = sys.argv[1:]
torch.set_num_threads(int(cores))
tokenizer = transformers.AutoTokenizer.from_pretrained(name)
model = transformers.AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
texts = [json.loads(line)["text"] for line in open(path, encoding="utf-8")]
texts.sort(key=lambda text: len(tokenizer(text)["input_ids"]))

@torch.inference_mode()
def predict(batch):
    return model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt")).logits.sigmoid()

predict(texts[:4])
started = time.perf_counter()
for at in range(0, len(texts), 32):
    predict(texts[at : at + 32])
print(time.perf_counter() - started)
"""
PROFANITY_CHECK = """
import json, sys
from profanity_check import predict
texts = [json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8")]
with open(sys.argv[2], "w", encoding="utf-8") as file:
    for text, flag in zip(texts, predict(texts)):
        print(json.dumps({"text": text, "flags": ["offensive"] if flag else []}), file=file)
"""


def write_posts(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps({'id': str(n), 'text': text})}\n" for n, text in enumerate(texts))
    return path


def timed(*command: object) -> tuple[float, str]:
    """Seconds from start to exit, and what was printed."""
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", env=ENVIRONMENT)
    if done.returncode:
        raise SystemExit(f"A command ended with status {done.returncode}:\n{done.stderr}")
    return time.perf_counter() - started, done.stdout


def flags_in(output: Path, texts: Sequence[str]) -> dict[str, bool]:
    records = [json.loads(line) for line in output.read_bytes().splitlines()]
    if len(records) != len(texts):
        raise SystemExit(f"{output.name} does not hold the posts that were given.")
    return {text: bool(record["flags"]) for text, record in zip(texts, records, strict=True)}


def hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
        processor = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("onnxruntime", "torch", "alt-profanity-check")
    )
    return (
        f"{processor}, {cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}. "
        f"The cores were {psutil.cpu_percent(interval=1):.0f}% busy at the start."
    )


def compare(folder: Path, args: argparse.Namespace) -> None:
    gold = {}
    for name in ("uli-en", "uli-hi"):
        rows = load_posts(name, corpora=args.corpora, splits=["test"]).merged().table
        gold[name] = dict(zip(rows["text"], rows["abusive"], strict=True))
    uli = gold["uli-en"] | gold["uli-hi"]
    tweets = load_posts("everyday-tweets", corpora=args.corpora, splits=["test"]).table["text"]
    everyday = [text for text in dict.fromkeys(tweets) if text not in uli][: POSTS - len(uli)]
    mixed = random.Random(0).sample([*everyday, *uli], POSTS)[: args.posts]
    flags: dict[str, dict[str, bool]] = {}

    def speeds() -> Iterable[list[str]]:
        posts, output = write_posts(folder / "mixed.jsonl", mixed), folder / "out.jsonl"
        sample = mixed[: args.baseline_posts]
        baseline = [args.baseline, write_posts(folder / "sample.jsonl", sample), cpu_count()]
        seconds = float(timed(sys.executable, "-c", BASELINE, *baseline)[1].split()[-1])
        baseline_rate = len(sample) / seconds
        yield [args.baseline, f"{len(sample):,}", f"{seconds:.1f}", f"{baseline_rate:.1f}", "1.0"]
        commands = {
            f"`tameez {task}`": [*TAMEEZ, *task.split(), posts, "-o", output, "--force"]
            for task in ("classify", "detox --fast", "detox")
        }
        commands["alt-profanity-check"] = [sys.executable, "-c", PROFANITY_CHECK, posts, output]
        for label, command in commands.items():
            seconds = timed(*command)[0]
            flags[label], rate = flags_in(output, mixed), len(mixed) / seconds
            yield [label, f"{len(mixed):,}", f"{seconds:.1f}", f"{rate:,.0f}", f"{rate / baseline_rate:.1f}"]

    def accuracy(label: str) -> list[str]:
        flagged, figures = flags[label], []
        for labels in gold.values():
            pairs = np.array(
                [(abusive, flagged[text]) for text, abusive in labels.items() if text in flagged]
            )
            figures.append(f"{macro_f1(*pairs.T):.1f}")
        return [label, *figures, f"{np.mean([flagged[text] for text in mixed if text not in uli]):.1%}"]

    print_table(["program", "posts", "seconds", "posts/s", "times the baseline"], speeds())
    header = ["program", *(f"macro-F1, {name}" for name in gold), "everyday tweets flagged"]
    print_table(header, map(accuracy, ["`tameez classify`", "alt-profanity-check"]))


def start_up(repeats: int) -> None:
    def row(*words: str) -> list[str]:
        seconds = [timed(*TAMEEZ, *words)[0] for _ in range(repeats)]
        shown = " ".join(f'"{word}"' if " " in word else word for word in words)
        return [f"`tameez {shown}`", f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}"]

    rude = "That is a stupid idea."
    commands = [["--help"], ["classify", "--text", rude], ["detox", "--text", rude]]
    print_table(["command", f"median of {repeats}, seconds", "slowest"], (row(*words) for words in commands))


def long_run(folder: Path, args: argparse.Namespace) -> None:
    """A text comes round again only after all the others, long after any cache has dropped it."""
    corpora = PublicCorpora(args.corpora)
    tables = [corpora.rows("everyday-tweets", "test"), corpora.rows("everyday-tweets", "train")]
    texts = list(dict.fromkeys(text for rows in tables for text in rows["text"]))
    posts = write_posts(folder / "long.jsonl", islice(cycle(texts), args.long_run))
    output = folder / "long-out.jsonl"

    looks: list[dict[int, int]] = []
    started = time.perf_counter()
    command = psutil.Popen([*TAMEEZ, "detox", posts, "-o", output], env=ENVIRONMENT)
    while command.poll() is None:
        with suppress(psutil.Error):  # A process can end between two looks.
            family = [command, *command.children(recursive=True)]
            looks.append({process.pid: process.memory_info().rss for process in family})
        time.sleep(0.25)
    seconds = time.perf_counter() - started
    if command.returncode:
        raise SystemExit(f"tameez ended with status {command.returncode}.")
    read = json.loads(Path(f"{output}.summary.json").read_bytes())["counts"]["read"]
    if read != args.long_run:
        raise SystemExit(f"tameez read {read:,} of {args.long_run:,} posts.")

    def row(number: int, pid: int) -> list[str]:
        fifths = np.array_split([look.get(pid, 0) for look in looks], 5)
        return [f"worker {number}" if number else "main", *(f"{max(f, default=0) / 1e6:.0f}" for f in fifths)]

    print(
        f"\n`tameez detox` on {read:,} posts, a cycle of {len(texts):,} distinct everyday tweets: "
        f"{seconds:,.0f} seconds, {read / seconds:,.0f} posts/s. "
        "The most MB resident in each fifth of that time, in four looks a second:"
    )
    pids = dict.fromkeys(pid for look in looks for pid in look)
    print_table(
        ["process", "1st", "2nd", "3rd", "4th", "5th"], (row(*numbered) for numbered in enumerate(pids))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--posts", type=int, default=POSTS, help="time only the first of the shuffled posts")
    parser.add_argument("--baseline", default="unitary/toxic-bert", help="a name or a folder")
    parser.add_argument("--baseline-posts", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5, help="of each start-up time")
    parser.add_argument("--long-run", type=int, metavar="POSTS", help="instead, watch one long run's memory")
    parser.add_argument("--corpora", type=Path, help="a local copy of the public corpora")
    args = parser.parse_args()
    print(hardware(), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        if args.long_run:
            long_run(Path(folder), args)
        else:
            compare(Path(folder), args)
            start_up(args.repeats)


if __name__ == "__main__":
    main()
