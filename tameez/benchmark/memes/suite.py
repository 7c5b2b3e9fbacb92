"""The meme benchmark, from data to tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tameez.benchmark.budget import seed_count
from tameez.benchmark.memes.evaluation import chance_figures, evaluate_memes
from tameez.benchmark.memes.rows import OURS, MemeBudget, Row, all_rows, within
from tameez.benchmark.memes.rows import quick as quickened
from tameez.benchmark.results import summarised, write_results
from tameez.benchmark.runs import Job, Outcome, RunFolder
from tameez.corpora.memes.dataset import Memes
from tameez.errors import TameezError
from tameez.metrics.classification import classification_figures, macro_f1
from tameez.metrics.intervals import Statistic
from tameez.multimodal.judge import MemeJudge
from tameez.multimodal.learning.training import fitted
from tameez.multimodal.models.building import starting_point
from tameez.multimodal.models.image_encoder import weights_file
from tameez.multimodal.ocr.reader import Ocr
from tameez.multimodal.usable import usable
from tameez.training.recipes import checked, read_recipe

CHANCE, UNTRAINED = "chance", "no training"
_USUAL_SEEDS = 3
# The rows that each corpus gets unless others are named. Any other corpus gets MultiOFF's.
_TABLES = {
    "memotion": ("Constantin", "Oriol, both", OURS),
    "harm-c": ("Oriol", "ours"),
    "multioff": (UNTRAINED, "Constantin, 5 x 256, ResNet-18", "Oriol, both", OURS, "ours, fine-tuned"),
}


@dataclass(frozen=True, kw_only=True)
class MemePlan:
    """What to run. Each of `models` picks the rows whose names start so; none means the usual rows."""

    budget: MemeBudget
    seeds: int
    models: Sequence[str]
    ocr: Ocr


def benchmark_memes(
    memes: Memes,
    folder: Path | str,
    *,
    recipe: Path | str | None = None,
    quick: bool = False,
    seeds: int | None = None,
    models: Sequence[str] = (),
    stand_ins: Mapping[str, str] | None = None,
    image_weights: Mapping[str, str] | None = None,
    ocr: Ocr | None = None,
) -> list[dict]:
    """Run `tameez benchmark memes` into `folder`, and give the rows of its results.json."""
    changes = {
        "stand_ins": dict(stand_ins or {}),
        "image_weights": {name: str(file) for name, file in (image_weights or {}).items()},
    }
    budget = checked(read_recipe(recipe, MemeBudget) if recipe else MemeBudget(), changes)
    plan = MemePlan(
        budget=quickened(budget) if quick else budget,
        seeds=seed_count(seeds, quick),
        models=[models] if isinstance(models, str) else models,
        ocr=ocr or Ocr(),
    )
    return _run(memes, Path(folder), plan)


def _run(memes: Memes, folder: Path, plan: MemePlan) -> list[dict]:
    """The table has every run that the folder holds, so that it can be filled a few rows at a time."""
    rows = all_rows(plan.budget)
    memes = within(plan.budget, memes)
    if memes.split("test").empty:
        raise TameezError("These memes have no test split, and a benchmark needs one. Add it.")
    memes.check_trainable()
    bench = _Bench(RunFolder(folder), usable(memes, plan.ocr), plan.ocr)
    untrained = bench.untrained_jobs(has_texts=bool(memes.table["text"].notna().all()))
    trained = [
        (row, bench.job(row, seed))
        for row in rows
        for seed in range(
            1, 1 + (plan.budget.tuned_seeds if row.is_fine_tuned else max(plan.seeds, _USUAL_SEEDS))
        )
        if not row.repeats
    ]
    names = [*(job.model for job in untrained), *(row.name for row in rows)]
    chosen = _chosen(names, plan.models, memes.table["corpus"][0])
    chosen |= {row.repeats for row in rows if row.repeats and row.name in chosen}
    wanted = [(row, job) for row, job in trained if row.name in chosen and job.seed <= plan.seeds]
    _check_encoders([row for row, job in wanted if not bench.runs.finished([job])])

    # Fine-tuning comes first, since the frozen rows can start from the features that it leaves.
    ordered = [job for _, job in sorted(wanted, key=lambda pair: not pair[0].is_fine_tuned)]
    everything = [*bench.reference_jobs(), *untrained, *(job for _, job in trained)]
    bench.runs.finished(everything)  # refuse changed settings before hours are spent
    bench.runs.complete(
        [*bench.reference_jobs(), *(job for job in untrained if job.model in chosen), *ordered]
    )
    ours = next(row.name for row in rows if row.name.startswith(OURS))
    table = summarised(bench.runs.finished(everything), ours, bench.mean_macro_f1)
    table[0].pop("paired_test", None)  # chance is a mean of many guesses, and has no predictions of its own
    usual = _chosen(names, (), memes.table["corpus"][0])
    write_results(
        folder, table, "macro_f1", _notes(table, [row for row in rows if row.name in usual | chosen])
    )
    return table


@dataclass(frozen=True)
class _Bench:
    runs: RunFolder
    memes: Memes
    ocr: Ocr

    def reference_jobs(self) -> list[Job]:
        gold, counts, digest = self.memes.gold("test"), self.memes.class_counts(), self.memes.digest()
        return [
            Job(
                CHANCE,
                1,
                digest,
                lambda: (chance_figures(gold, counts) | {"posts": len(gold)}, [0] * len(gold)),
            ),
            Job("majority class", 1, digest, lambda: self._outcome(np.full(len(gold), counts.argmax()))),
        ]

    def untrained_jobs(self, has_texts: bool) -> list[Job]:
        """What `tameez memes` gives as it is installed, which is a yes or a no."""
        if len(self.memes.classes) > 2:
            return []
        judge = MemeJudge(ocr=self.ocr)
        described = judge.describe()
        settings = [described["classifier"]["digest"], self.memes.digest()]
        engine, languages = described["ocr"]["engine"], described["ocr"].get("languages")
        read = f"{UNTRAINED}, read by {engine}"
        jobs = [Job(read, 1, [*settings, *filter(None, [languages])], partial(self._untrained, judge, True))]
        if has_texts:
            given = f"{UNTRAINED}, on the corpus's text"
            jobs.append(Job(given, 1, settings, partial(self._untrained, judge, False)))
        return jobs

    def job(self, row: Row, seed: int) -> Job:
        settings = [row.recipe, starting_point(row.recipe), self.memes.digest()]
        return Job(row.name, seed, settings, partial(self._trained, row, seed))

    def mean_macro_f1(self, predictions: np.ndarray) -> Statistic:
        gold, classes = self.memes.gold("test"), len(self.memes.classes)
        return lambda rows: float(
            np.mean([macro_f1(gold[rows], seed[rows], classes) for seed in predictions])
        )

    def _trained(self, row: Row, seed: int) -> Outcome:
        with self.runs.workspace(row.name, seed) as folder:
            task = fitted(folder, checked(row.recipe, {"schedule": {"seed": seed}}), self.memes)
            figures, predicted = self._outcome(task.probabilities("test").argmax(1))
            return figures | {"dev_macro_f1": task.dev_figures()["score"]}, predicted

    def _untrained(self, judge: MemeJudge, read_images: bool) -> Outcome:
        evaluation = evaluate_memes(self.memes, judge, read_images=read_images)
        in_order = sorted(evaluation.posts, key=lambda meme: meme["row"])
        return evaluation.figures, [self.memes.classes.index(meme["predicted"]) for meme in in_order]

    def _outcome(self, predicted: np.ndarray) -> Outcome:
        return classification_figures(
            self.memes.gold("test"), predicted, self.memes.classes
        ), predicted.tolist()


def _chosen(names: Sequence[str], asked: Sequence[str], corpus: str) -> set[str]:
    def starting(start: str) -> set[str]:
        return {name for name in names if _plain(name).startswith(_plain(start))}

    for start in asked:
        if not starting(start):
            raise TameezError(f"No row's name starts with {start!r}. Choose from: {'; '.join(names)}.")
    return set().union(*map(starting, asked or _TABLES.get(corpus, _TABLES["multioff"])))


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _check_encoders(rows: Sequence[Row]) -> None:
    needed = {(r.recipe.image_encoder, r.recipe.image_weights) for r in rows if r.recipe.inputs != "text"}
    for encoder, weights in sorted(needed):
        try:
            weights_file(encoder, weights)
        except TameezError as error:
            error.add_note("--stand-in, as in vgg16=timm/resnet50.a1_in1k, does that and marks the rows.")
            raise


def _notes(table: Sequence[dict], rows: Sequence[Row]) -> list[str]:
    seeds = {row["model"]: len(row["seeds"]) for row in table}
    most = max(seeds.values())
    notes = ["Chance is the mean of 1,000 guesses by class frequency."]
    if most > 1:
        notes.append("A row without ± has one run.")
    notes += [f"{name} has only {count} seeds so far." for name, count in seeds.items() if 1 < count < most]
    notes += [f"{row.name} would repeat {row.repeats}." for row in rows if row.repeats]
    if missing := [row.name for row in rows if not row.repeats and row.name not in seeds]:
        notes.append(f"Not measured yet: {'; '.join(missing)}.")
    return notes
