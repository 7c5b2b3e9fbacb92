"""The pass that makes the bundled normalizer. It is skipped if its folder in `runs` is finished."""

from pathlib import Path

from recipes.generators.synthetic_pairs import pair_mixture
from recipes.mixture import labelled_mixture
from recipes.released import released_model
from recipes.tables import SETTINGS, TrainingCorpora
from tameez import NormalizerRecipe, read_recipe, train_normalizer
from tameez.runtime.folder import CONFIG, copy_model

# These give labelled posts, for the cycle losses and for fluency. The recipe's other tables give pairs.
POSTS = ("uli-en", "uli-hi", "bullyexplain", "goemotions", "phinc", "trac1-hi", "macd-hi")
_MOST_POSTS = 9000  # of each


def rebuild_normalizer(runs: Path, corpora: TrainingCorpora, classifier: Path, target: Path) -> None:
    folder = runs / "normalizer"
    if not (folder / CONFIG).exists():
        recipe = read_recipe(SETTINGS / "normalizer.toml", NormalizerRecipe)
        names = recipe.schedule.rows_per_epoch
        pairs = pair_mixture([name for name in names if name not in POSTS], corpora)
        posts = labelled_mixture(POSTS, corpora, dict.fromkeys(POSTS, _MOST_POSTS)).merged()
        start = released_model("normalizer", runs)
        train_normalizer(folder, recipe, pairs=pairs, posts=posts, classifier=classifier, start_from=start)
    copy_model(folder, target)
