"""Time the whole `tameez detox` command, and find its peak memory, on dumps of several sizes and shapes.

python scripts/time_batch.py
python scripts/time_batch.py --posts 200 --texts my_posts.csv
"""

import argparse
import json
import platform
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import IO, Any

import psutil

from tameez.dumps.reading import Dump

FILE_NAMES = {"jsonl": "posts.jsonl", "array": "posts.json", "archive": "archive.zip"}
SECONDS_BETWEEN_LOOKS = 0.05
CIVIL = [
    "the metro was {n} minutes late again this morning, and nobody at the station could say why",
    "@asha_{n} thanks for the recipe, we made it on Sunday and the kids finished all of it",
    "aaj {n} baje milte hain, chai meri taraf se, bas time pe aa jaana",
    "इस हफ़्ते {n} किलोमीटर चला, अब थोड़ा आराम करूँगा #fitness",
]
RUDE = "this fucking app has crashed {n} times today and support still has not answered"


def invented_texts() -> Iterator[str]:
    """One in five needs a rewrite. The numbers keep a cache from making the run look quick."""
    chance = random.Random(0)
    return (text.format(n=chance.randrange(10**6)) for text in cycle([*CIVIL, RUDE]))


def tweets(texts: Iterable[str], count: int) -> Iterator[dict[str, Any]]:
    for number, text in enumerate(islice(texts, count)):
        yield {
            "id_str": str(1_700_000_000_000_000_000 + number),
            "full_text": text,
            "created_at": "Mon May 06 07:08:09 +0000 2024",
            "favorite_count": str(number % 100),
            "entities": {"hashtags": [], "urls": [], "user_mentions": []},
        }


def write_dump(path: Path, shape: str, records: Iterable[dict[str, Any]]) -> None:
    if shape == "archive":
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open("data/tweets.js", "w", force_zip64=True) as member,
        ):
            member.write(b"window.YTD.tweets.part0 = ")
            write_array(member, ({"tweet": record} for record in records))
        return
    with path.open("wb") as file:
        if shape == "array":
            write_array(file, records)
        else:
            file.writelines(f"{json.dumps(record)}\n".encode() for record in records)


def write_array(file: IO[bytes], records: Iterable[dict[str, Any]]) -> None:
    """All on one line, which is the hard case for a reader."""
    for number, record in enumerate(records):
        file.write(f"{',' if number else '['}{json.dumps(record)}".encode())
    file.write(b"]")


def measure(arguments: Sequence[str | Path]) -> tuple[float, int]:
    """Seconds from start to exit, and the most bytes resident in the command and its children."""
    started = time.perf_counter()
    command = psutil.Popen([sys.executable, "-m", "tameez", *arguments], stdout=subprocess.DEVNULL)
    peak = 0
    while command.poll() is None:
        with suppress(psutil.Error):  # A process can end between two looks.
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(SECONDS_BETWEEN_LOOKS)
    if command.returncode:
        raise SystemExit(f"tameez ended with status {command.returncode}.")
    return time.perf_counter() - started, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--posts", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--shapes", nargs="+", choices=list(FILE_NAMES), default=list(FILE_NAMES))
    parser.add_argument("--format", default="jsonl", help="the output's extension")
    parser.add_argument(
        "--texts", type=Path, help="a dump whose posts are repeated in place of invented ones"
    )
    args = parser.parse_args()
    own_texts = [post.text for post in Dump([args.texts]) if post.text] if args.texts else []

    print(f"{platform.platform()}, {psutil.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| input | posts | input MB | seconds | posts/s | peak MB |\n|---|--:|--:|--:|--:|--:|")
    for shape in args.shapes:
        for count in args.posts:
            with tempfile.TemporaryDirectory() as folder:
                dump, output = Path(folder, FILE_NAMES[shape]), Path(folder, f"out.{args.format}")
                write_dump(dump, shape, tweets(cycle(own_texts) if own_texts else invented_texts(), count))
                seconds, peak = measure(["detox", dump, "-o", output])
                read = json.loads(Path(f"{output}.summary.json").read_bytes())["counts"]["read"]
                if read != count:
                    raise SystemExit(f"tameez read {read:,} of {count:,} posts from the {shape}.")
                figures = [count, dump.stat().st_size / 1e6, seconds, count / seconds, peak / 1e6]
                print(f"| {shape} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
