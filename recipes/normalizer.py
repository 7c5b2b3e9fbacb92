"""The passes that make the bundled normalizer. Each is skipped if its folder in `runs` is finished."""

from pathlib import Path

from recipes.generators.synthetic_pairs import pair_mixture
from recipes.mixture import labelled_mixture
from recipes.released import released_model
from recipes.tables import SETTINGS, TrainingCorpora
from tameez import NormalizerRecipe, read_recipe, train_normalizer
from tameez.runtime.folder import CONFIG, copy_model

PASSES = ("normalizer", "normalizer-2")
# These give labelled posts, for the cycle losses and for fluency. The recipe's other tables give pairs.
POSTS = ("uli-en", "uli-hi", "bullyexplain", "goemotions", "phinc", "trac1-hi", "macd-hi")
_MOST_POSTS = 9000  # of each


def rebuild_normalizer(runs: Path, corpora: TrainingCorpora, classifier: Path, target: Path) -> None:
    for before, name in zip((None, *PASSES), PASSES, strict=False):
        if not (runs / name / CONFIG).exists():
            recipe = read_recipe(SETTINGS / f"{name}.toml", NormalizerRecipe)
            tables = recipe.schedule.rows_per_epoch
            pairs = pair_mixture([table for table in tables if table not in POSTS], corpora)
            posts = labelled_mixture(POSTS, corpora, dict.fromkeys(POSTS, _MOST_POSTS)).merged()
            start = runs / before if before else released_model("normalizer", runs)
            train_normalizer(
                runs / name, recipe, pairs=pairs, posts=posts, classifier=classifier, start_from=start
            )
    copy_model(runs / PASSES[-1], target)
