"""The text benchmarks as the command line and Python both call them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from tameez.benchmark import budget as budgets
from tameez.benchmark.budget import Budget
from tameez.benchmark.judges import JudgeChoice
from tameez.benchmark.suites import Plan, run_classifiers, run_normalizers
from tameez.corpora.datasets import Labelled, Pairs
from tameez.errors import TameezError
from tameez.metrics.rewriting import Formula
from tameez.training.folders import model_path
from tameez.training.recipes import read_recipe

Paths = Sequence[Path | str] | Path | str


def benchmark_classifiers(
    posts: Labelled,
    folder: Path | str,
    *,
    recipe: Path | str | None = None,
    quick: bool = False,
    seeds: int | None = None,
    models: Sequence[str] = (),
    classifiers: Paths = (),
    encoder: str | None = None,
    word_vectors: Path | str | None = None,
    coupled: bool = False,
    search: bool = False,
    sta_judge: Path | str | None = None,
    similarity_judge: str | None = None,
) -> list[dict]:
    """Run `tameez benchmark classifiers` into `folder`, and give the rows of its results.json."""
    plan = Plan(
        budget=_budget(recipe, quick, encoder, word_vectors),
        seeds=budgets.seed_count(seeds, quick),
        models=[models] if isinstance(models, str) else models,
        given=_folders(classifiers, "classifier"),
        judges=JudgeChoice(sta_judge, similarity_judge),
    )
    return run_classifiers(posts, Path(folder), plan, coupled=coupled, search=search)


def benchmark_normalizers(
    data: Pairs | Labelled,
    folder: Path | str,
    *,
    recipe: Path | str | None = None,
    quick: bool = False,
    seeds: int | None = None,
    models: Sequence[str] = (),
    normalizers: Paths = (),
    outputs: Paths = (),
    ids: Mapping[str, str] | None = None,
    given_only: bool = False,
    encoder: str | None = None,
    ablation: bool = False,
    unpaired: bool = False,
    pretrained: Sequence[str] = (),
    formula: Formula = "tameez",
    sta_judge: Path | str | None = None,
    similarity_judge: str | None = None,
    corpora: Path | None = None,
) -> list[dict]:
    """Run `tameez benchmark normalizers` into `folder`, and give the rows of its results.json.

    `ids` maps each id to its post, for files of `outputs` that have no text.
    """
    if given_only and (models or ablation or unpaired or pretrained):
        raise TameezError(
            "--given-only trains nothing, so leave out --model, --ablation, --unpaired and --pretrained."
        )
    if given_only and not (outputs or normalizers):
        raise TameezError("--given-only needs something to score. Add --outputs or --normalizer.")
    plan = Plan(
        budget=_budget(recipe, quick, encoder, None),
        seeds=budgets.seed_count(seeds, quick),
        models=[models] if isinstance(models, str) else models,
        given=_folders(normalizers, "normalizer"),
        judges=JudgeChoice(sta_judge, similarity_judge, formula, corpora),
        outputs=outputs,
        ids=ids,
        given_only=given_only,
        pretrained=[pretrained] if isinstance(pretrained, str) else pretrained,
    )
    return run_normalizers(data, Path(folder), plan, ablation=ablation, unpaired=unpaired)


def _folders(models: Paths, kind: str) -> list[Path]:
    return [model_path(each, kind) for each in ([models] if isinstance(models, Path | str) else models)]


def _budget(
    recipe: Path | str | None, is_quick: bool, encoder: str | None, word_vectors: Path | str | None
) -> Budget:
    budget = read_recipe(recipe, Budget) if recipe else Budget()
    classifier = replace(
        budget.classifier,
        encoder=encoder or budget.classifier.encoder,
        word_vectors=str(word_vectors or budget.classifier.word_vectors),
    )
    budget = replace(budget, classifier=classifier)
    return budgets.quick(budget) if is_quick else budget
