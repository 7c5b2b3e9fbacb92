"""The two benchmarks, from data to tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from tameez.benchmark import classifiers, normalizers
from tameez.benchmark.budget import Budget, repeating, within
from tameez.benchmark.classifiers import ClassifierBench
from tameez.benchmark.given import given_models, row_name, with_seen_posts
from tameez.benchmark.judges import JudgeChoice
from tameez.benchmark.normalizers import Contender, NormalizerBench
from tameez.benchmark.outputs import given_outputs
from tameez.benchmark.results import summarised, write_results
from tameez.benchmark.rewriters import posts_to_rewrite
from tameez.benchmark.runs import Job, RunFolder
from tameez.benchmark.search import DEFAULT, Searcher, trials
from tameez.corpora.datasets import Labelled, Pairs
from tameez.errors import TameezError
from tameez.metrics.classification import macro_f1
from tameez.metrics.intervals import Statistic
from tameez.normalize.recipe import NormalizerRecipe
from tameez.runtime.classifier import Classifier
from tameez.runtime.seq2seq import load_normalizer
from tameez.training.recipes import checked

Row = TypeVar("Row")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What to run. `models` names rows, and none means all. The reference rows always run."""

    budget: Budget
    seeds: int
    models: Sequence[str]
    given: Sequence[Path]  # trained models, each for one more row
    judges: JudgeChoice
    outputs: Sequence[Path | str] | Path | str = ()  # other systems' files, each for one more row
    ids: Mapping[str, str] | None = None  # the post that each id in those files stands for
    given_only: bool = False  # train no row
    pretrained: Sequence[str] = ()  # BARTs and T5s to fine-tune, each for one more row


def run_classifiers(
    posts: Labelled, folder: Path, plan: Plan, *, coupled: bool = False, search: bool = False
) -> list[dict]:
    """With `coupled`, each classifier's first seed also trains a Bi-GRU + attention by cycle losses.

    With `search`, a BERT head whose dev search beats the default gets one more run, with that setting.
    """
    posts = _with_every_split(within(plan.budget, posts.merged()))
    runs = RunFolder(folder)
    bench = ClassifierBench(runs, posts, repeating(plan.budget.classifier, posts))
    models = _chosen(bench.recipes(), plan.models)
    given = given_models(plan.given, Classifier, posts.split("test")["text"].tolist())
    heads = [model for model in models if search and model in classifiers.BERT_HEADS]
    searches = {
        model: Searcher(RunFolder(folder / "search"), posts, plan.budget)(model, models[model])
        for model in heads
    }
    tuned = {model: f"{model}, {each.chosen}" for model, each in searches.items() if each.chosen != DEFAULT}
    bench = replace(
        bench, searched={row: trials(models[model])[searches[model].chosen] for model, row in tuned.items()}
    )
    jobs = [bench.given_job(model, each.model) for model, each in given.items()]
    jobs += [bench.job(model, seed) for seed in range(1, plan.seeds + 1) for model in models]
    jobs += [bench.job(model, 1) for model in bench.searched]
    finished = runs.complete(bench.reference_jobs() + jobs)

    def mean_macro_f1(predictions: np.ndarray) -> Statistic:
        gold = bench.gold()
        return lambda rows: float(np.mean([macro_f1(gold[rows], seed[rows] == 1) for seed in predictions]))

    rows = with_seen_posts(summarised(finished, classifiers.OURS, mean_macro_f1), given)
    rows = [
        row | {"search": asdict(searches[row["model"]])} if row["model"] in searches else row for row in rows
    ]
    if coupled:
        rewriting = NormalizerBench(runs, posts, plan.judges)
        recipe = normalizers.architectures(plan.budget.cycle)[normalizers.PAPERS_BEST]
        jobs = []
        for model, settings in models.items():
            contender = Contender(recipe, partial(bench.trained, model, 1), settings)
            jobs.append(
                rewriting.job(f"coupled to {model}", 1, contender.cycling(posts, plan.budget.cycled_posts))
            )
        # Each reference classifier's row carries a reference rewriter, so that the second table has them too.
        carriers = [row for row in rows if row["model"] not in {*given, *bench.searched}]
        for row, run in zip(carriers, runs.complete(rewriting.reference_jobs() + jobs), strict=True):
            row["coupled"] = {"model": run.model} | run.figures
    write_results(folder, rows, "macro_f1")
    return rows


def run_normalizers(
    data: Pairs | Labelled, folder: Path, plan: Plan, *, ablation: bool = False, unpaired: bool = False
) -> list[dict]:
    """The paired test is against ours or, where that is not trained, against the first given row."""
    sample = within(plan.budget, data)
    runs = RunFolder(folder)
    bench = NormalizerBench(runs, sample if plan.given_only else _with_every_split(sample), plan.judges)
    references = bench.reference_jobs()
    learnt = normalizers.unpaired_posts(sample) if unpaired and isinstance(sample, Pairs) else sample
    trained = [] if plan.given_only else _training_jobs(learnt, runs, bench, plan, ablation)
    given = given_models(plan.given, load_normalizer, bench.test_texts())
    taken = {*given, *(job.model for job in references + trained)}
    texts = [case.text for case in posts_to_rewrite(data, "test")]
    files = given_outputs(plan.outputs, data, texts, plan.ids, taken)
    jobs = [bench.outputs_job(model, outputs) for model, outputs in files.items()]
    jobs += [bench.given_job(model, each.model) for model, each in given.items()]

    finished = runs.complete(references + jobs + trained)
    ours = [name for name in (normalizers.OURS_UNPAIRED, normalizers.OURS) if name in taken]
    against = [*ours, *(job.model for job in jobs), normalizers.OURS][0]
    rows = summarised(finished, against, lambda scores: lambda drawn: float(scores[:, drawn].mean()))
    rows = with_seen_posts(rows, given)
    write_results(folder, rows, "bleu" if isinstance(data, Pairs) else "self_bleu")
    return rows


def _training_jobs(
    data: Pairs | Labelled, runs: RunFolder, bench: NormalizerBench, plan: Plan, ablation: bool
) -> list[Job]:
    """On pairs, the rows learn from the pairs. On labelled posts, the paper's learn from its losses alone."""
    pairs = data if isinstance(data, Pairs) else None
    posts = (data.as_posts() if isinstance(data, Pairs) else data).merged()
    if plan.pretrained and not pairs:
        raise TameezError("--pretrained fine-tunes on rewrite pairs, so it needs them, and no --unpaired.")
    # One classifier, trained here on the training split, gives every row its vocabulary and its verdicts.
    teacher = ClassifierBench(runs, posts, repeating(plan.budget.classifier, posts))

    def contender(recipe: NormalizerRecipe, *, cycles: bool) -> Contender:
        plain = Contender(recipe, partial(teacher.trained, classifiers.OURS, 1), teacher.recipe, pairs)
        return plain.cycling(posts, plan.budget.cycled_posts) if cycles else plain

    budget = repeating(plan.budget.normalizer, pairs) if pairs else plan.budget.cycle
    contenders = {
        model: contender(recipe, cycles=not pairs)
        for model, recipe in normalizers.architectures(budget).items()
    }
    unpaired = repeating(plan.budget.unpaired, posts)
    if not pairs:
        contenders[normalizers.OURS_UNPAIRED] = replace(contender(unpaired, cycles=False), posts=posts)
    chosen = _chosen(contenders, plan.models)
    for name in plan.pretrained:
        recipe = repeating(checked(plan.budget.pretrained, {"pretrained": name}), data)
        chosen[f"{row_name(Path(name).name)}, fine-tuned"] = contender(recipe, cycles=False)
    jobs = [
        bench.job(model, seed, each) for seed in range(1, plan.seeds + 1) for model, each in chosen.items()
    ]
    if ablation and not pairs:
        jobs += [
            bench.job(model, 1, replace(contender(recipe, cycles=False), posts=posts))
            for model, recipe in normalizers.unpaired_ablations(unpaired).items()
        ]
    elif ablation:
        jobs += [
            bench.job(model, 1, contender(recipe, cycles=True))
            for model, recipe in normalizers.ablations(budget).items()
        ]
    return jobs


Data = TypeVar("Data", bound=Pairs | Labelled)


def _with_every_split(data: Data) -> Data:
    for split in ("train", "dev", "test"):
        if data.split(split).empty:
            raise TameezError(
                f"This corpus has no {split} split, and a benchmark needs all three. Choose another."
            )
    return data


def _chosen(rows: dict[str, Row], names: Sequence[str]) -> dict[str, Row]:
    def key(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    for name in names:
        if key(name) not in map(key, rows):
            raise TameezError(f"There is no row called {name!r}. Choose from: {'; '.join(rows)}.")
    return {model: row for model, row in rows.items() if not names or key(model) in map(key, names)}
