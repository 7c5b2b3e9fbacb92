"""Train the bundled models from the public corpora, and put them into the package.

python -m recipes.rebuild

Run it again after a stop, and it goes on. Set TAMEEZ_CORPORA to use a local copy of the corpora.
"""

import argparse
import tomllib
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from recipes.attributes import with_attributes
from recipes.generators.synthetic_pairs import pair_mixture
from recipes.mixture import labelled_mixture
from recipes.tables import TrainingCorpora
from tameez import ClassifierRecipe, NormalizerRecipe, read_recipe, train_classifier, train_normalizer
from tameez.classify.distilling import add_first_stage
from tameez.corpora.public import GOLD
from tameez.runtime.classifier import FIRST_STAGE
from tameez.runtime.folder import CONFIG, copy_model

ROOT = Path(__file__).parent.parent
RECIPES = ROOT / "recipes" / "settings"
TEACHER_SCORES = "teacher-scores.parquet"
WHOLE_SENTENCES = """
    goemotions phinc uli-en uli-hi trac1-en trac1-hi written-edits-en written-edits-hi written-rewrites
""".split()


def classifier(name: str, runs: Path, corpora: TrainingCorpora, start: Path | None = None) -> Path:
    if not (runs / name / CONFIG).exists():
        recipe = read_recipe(RECIPES / f"{name}.toml", ClassifierRecipe)
        posts = labelled_mixture(recipe.schedule.rows_per_epoch, corpora)
        if start:
            posts = with_attributes(posts, runs / TEACHER_SCORES)
        train_classifier(runs / name, recipe, posts=posts, start_from=start)
    return runs / name


def normalizer(
    name: str,
    runs: Path,
    corpora: TrainingCorpora,
    judge: Path,
    start: Path | None = None,
    also_posts_of: Sequence[str] = (),
) -> Path:
    """The recipe names the tables: a labelled corpus gives posts, and any other gives pairs."""
    if not (runs / name / CONFIG).exists():
        recipe = read_recipe(RECIPES / f"{name}.toml", NormalizerRecipe)
        names = recipe.schedule.rows_per_epoch
        pairs = pair_mixture([each for each in names if each not in GOLD], corpora)
        labelled = [*also_posts_of, *(each for each in names if each in GOLD)]
        posts = labelled_mixture(labelled, corpora).merged() if labelled else None
        train_normalizer(runs / name, recipe, pairs=pairs, posts=posts, classifier=judge, start_from=start)
    return runs / name


def first_stage_posts(corpora: TrainingCorpora) -> pd.DataFrame:
    """Where a corpus's dev split is too small, training posts that the first stage never sees fill it."""
    wanted = tomllib.loads((RECIPES / "first-stage.toml").read_text(encoding="utf-8"))
    parts = []
    for name in wanted["train"] | wanted["dev"]:
        train, dev = (corpora.rows(name, split)["text"].drop_duplicates() for split in ("train", "dev"))
        train, count = train.sample(frac=1, random_state=1), wanted["train"].get(name, 0)
        sides = {
            "train": train.iloc[:count],
            "dev": pd.concat([dev, train.iloc[count:]]).head(wanted["dev"].get(name, 0)),
        }
        parts += [
            pd.DataFrame({"corpus": name, "split": split, "text": texts}) for split, texts in sides.items()
        ]
    return pd.concat(parts, ignore_index=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=Path, default=ROOT / "runs", help="for checkpoints and logs")
    parser.add_argument("--into", type=Path, default=ROOT / "tameez" / "bundled")
    arguments = parser.parse_args()
    runs, corpora = arguments.runs, TrainingCorpora()

    first = classifier("classifier", runs, corpora)
    return
    second = classifier("classifier-contrasts", runs, corpora, start=first)
    final = classifier("classifier-glosses", runs, corpora, start=second)
    if not (final / f"{FIRST_STAGE}.onnx").exists():
        add_first_stage(final, first_stage_posts(corpora))
    copy_model(final, arguments.into / "classifier")

    model = normalizer("normalizer", runs, corpora, first)
    model = normalizer("normalizer-edits", runs, corpora, second, model, WHOLE_SENTENCES)
    model = normalizer("normalizer-cycle", runs, corpora, final, model)
    copy_model(model, arguments.into / "normalizer")


if __name__ == "__main__":
    main()
