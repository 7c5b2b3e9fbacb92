"""The passes that make the bundled normalizer. Each is skipped if its folder in `runs` is finished."""

from collections.abc import Sequence
from pathlib import Path

from recipes.generators.synthetic_pairs import pair_mixture
from recipes.mixture import labelled_mixture
from recipes.tables import SETTINGS, TrainingCorpora
from tameez import NormalizerRecipe, read_recipe, train_normalizer
from tameez.corpora.public import GOLD
from tameez.runtime.folder import CONFIG, copy_model

WHOLE_SENTENCES = """
    goemotions phinc uli-en uli-hi trac1-en trac1-hi written-edits-en written-edits-hi written-rewrites
""".split()


def rebuild_normalizer(runs: Path, corpora: TrainingCorpora, classifier: Path, target: Path) -> None:
    model = _trained("normalizer", runs, corpora, classifier)
    model = _trained("normalizer-edits", runs, corpora, classifier, model, WHOLE_SENTENCES)
    copy_model(_trained("normalizer-cycle", runs, corpora, classifier, model), target)


def _trained(
    name: str,
    runs: Path,
    corpora: TrainingCorpora,
    classifier: Path,
    start: Path | None = None,
    also_posts_of: Sequence[str] = (),
) -> Path:
    """The recipe names the tables: a labelled corpus gives posts, and any other gives pairs."""
    if not (runs / name / CONFIG).exists():
        recipe = read_recipe(SETTINGS / f"{name}.toml", NormalizerRecipe)
        names = recipe.schedule.rows_per_epoch
        pairs = pair_mixture([each for each in names if each not in GOLD], corpora)
        labelled = [*also_posts_of, *(each for each in names if each in GOLD)]
        posts = labelled_mixture(labelled, corpora).merged() if labelled else None
        train_normalizer(
            runs / name, recipe, pairs=pairs, posts=posts, classifier=classifier, start_from=start
        )
    return runs / name
