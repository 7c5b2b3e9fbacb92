"""`tameez train classifier` and `tameez train normalizer`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tameez.cli.data_options import CivilColumn, Corpora, DataChoice, Harmless, LabelColumns, TextColumn
from tameez.cli.terminal import say, warn
from tameez.cli.train_comparison import say_comparisons
from tameez.cli.train_shared import (
    Output,
    RecipeFile,
    Seed,
    counts,
    dev_figures,
    given,
    is_main_process,
    model_option,
    quoted,
    running,
    tell,
)
from tameez.errors import TameezError, needs_extra

if TYPE_CHECKING:
    from tameez.corpora.datasets import Labelled, Pairs

app = typer.Typer(
    help="Train a classifier, a normalizer or a model of memes. The same command again resumes.",
    no_args_is_help=True,
)


Head = Literal["capsule", "pooled", "cnn", "lstm", "gru"]
Cell = Literal["gru", "lstm", "rnn"]

Data = Annotated[
    list[str],
    typer.Argument(metavar="DATA", help="Your table, a prepared folder, a public corpus, or review sheets."),
]
Epochs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Passes over the data; by default, enough for its size."),
]
StartFrom = Annotated[str | None, model_option("--start-from", "Go on from a trained model.", "DIR|bundled")]


@app.command()
def classifier(
    data: Data,
    output: Output,
    recipe_file: RecipeFile = None,
    epochs: Epochs = None,
    seed: Seed = None,
    start_from: StartFrom = None,
    encoder: Annotated[
        str | None, model_option("--encoder", "A BERT-family model's name or folder.", "NAME|DIR")
    ] = None,
    head: Annotated[
        Head | None, model_option("--head", "capsule by default; lstm with --word-vectors.")
    ] = None,
    word_vectors: Annotated[
        str | None,
        model_option(
            "--word-vectors", "In place of an encoder: GloVe's vectors, or the corpus's.", "FILE|corpus"
        ),
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumns = None,
    harmless: Harmless = None,
    corpora: Corpora = None,
) -> None:
    """Train a classifier on labelled posts, or correct one from review sheets."""
    if start_from and (encoder or head or word_vectors):
        raise TameezError(
            "--start-from keeps that model's shape. Leave out --encoder, --head and --word-vectors."
        )
    if encoder and word_vectors:
        raise TameezError("--word-vectors takes the place of an encoder. Give only one of the two.")
    sheets = _sheets(data)
    if sheets and start_from and _corrects(sheets, start_from, label_column or [], output):
        if recipe_file or epochs or seed is not None or harmless:
            warn("Sheets leave the network frozen: --recipe, --epochs, --seed and --harmless do nothing.")
        _correct(output, sheets, start_from, label_column or [])
        return
    if len(sheets) > 1:
        raise TameezError(
            "Several sheets correct the labels that a trained model has. Give --start-from bundled, or its "
            "folder, and no other label."
        )
    with running(output):
        with needs_extra("train"):
            from tameez.benchmark.comparing import compare_classifiers, held_out_split
            from tameez.classify.training import train_classifier

        from tameez.classify.recipe import ClassifierRecipe
        from tameez.training.folders import model_path
        from tameez.training.recipes import checked, read_recipe

        changes = given(encoder=encoder, head=head, schedule=given(epochs=epochs, seed=seed))
        if word_vectors or encoder:
            changes["word_vectors"] = word_vectors or ""
        if word_vectors and not recipe_file:
            # The Bi-LSTM baseline. With no pretrained layers to protect, its vectors may move quickly.
            changes = {"head": "lstm", "embedding_rate": 10} | changes
        recipe = checked(
            read_recipe(recipe_file, ClassifierRecipe) if recipe_file else ClassifierRecipe(), changes
        )
        posts = DataChoice(text_column, None, label_column, harmless, corpora).posts(data[0])
        tell(f"Posts: {counts(posts)}. Labels: {', '.join(posts.labels)}.")
        train_classifier(output, recipe, posts=posts, start_from=start_from)
    if is_main_process():
        for label, dev in dev_figures(output).items():
            if dev["rows"]:
                say(f"{label}: macro-F1 {dev['macro_f1']:.1f} on {dev['rows']:,} dev posts.")
        if start_from and (
            compared := compare_classifiers(model_path(start_from, "classifier"), output, posts)
        ):
            say_comparisons(compared, "macro-F1", f"the {held_out_split(posts)} split")
        _say_how_to_run("--classifier", str(output))


@app.command()
def normalizer(
    data: Data,
    output: Output,
    posts_data: Annotated[
        str | None,
        typer.Option("--posts", metavar="DATA", help="Labelled posts to mix with the pairs in DATA."),
    ] = None,
    recipe_file: RecipeFile = None,
    epochs: Epochs = None,
    seed: Seed = None,
    start_from: StartFrom = None,
    classifier: Annotated[
        str | None, model_option("--classifier", "The classifier to couple to, not the bundled one.", "DIR")
    ] = None,
    pretrained: Annotated[
        str | None, model_option("--pretrained", "Fine-tune this BART or T5 on the pairs.", "NAME|DIR")
    ] = None,
    cell: Annotated[Cell | None, model_option("--cell", "gru by default. rnn reads one way only.")] = None,
    no_attention: Annotated[bool, model_option("--no-attention", "No attention, and so no copying.")] = False,
    no_copy: Annotated[bool, model_option("--no-copy", "No copy mechanism.")] = False,
    text_column: TextColumn = None,
    civil_column: CivilColumn = None,
    label_column: LabelColumns = None,
    harmless: Harmless = None,
    corpora: Corpora = None,
) -> None:
    """Train a normalizer on rewrite pairs, on labelled posts alone by cycle losses, or on both."""
    shape = given(cell=cell, bidirectional=cell != "rnn") if cell else {}
    shape |= {"attention": False, "copy": False} if no_attention else {"copy": False} if no_copy else {}
    if start_from and shape:
        raise TameezError(
            "--start-from keeps that model's shape. Leave out --cell, --no-attention and --no-copy."
        )
    with running(output):
        with needs_extra("train"):
            from tameez.benchmark.comparing import compare_normalizers, held_out_split
            from tameez.normalize.corrections import correcting_recipe, reviewed_pairs, with_rehearsal
            from tameez.normalize.training import train_normalizer

        from tameez.normalize.recipe import NormalizerRecipe
        from tameez.training.folders import model_path
        from tameez.training.recipes import checked, read_recipe

        recipe = read_recipe(recipe_file, NormalizerRecipe) if recipe_file else NormalizerRecipe()
        recipe = checked(recipe, given(pretrained=pretrained))
        if recipe.pretrained and (start_from or shape):
            raise TameezError(
                "--pretrained gives the shape. Leave out --start-from, --cell, --no-attention and --no-copy."
            )
        choice = DataChoice(text_column, civil_column, label_column, harmless, corpora)
        start, sheets = model_path(start_from, "normalizer") if start_from else None, _sheets(data)
        reviewed = reviewed_pairs(sheets) if sheets and not civil_column else None
        if not reviewed and len(sheets) > 1:
            raise TameezError(
                "The sheets hold no rewrite. Type one, or accept one with the decision rewrite."
            )
        pairs, posts = _pairs_and_posts(reviewed or data[0], posts_data, choice)
        tell(f"Pairs: {counts(pairs)}. Labelled posts: {counts(posts)}.")
        if reviewed and start:
            recipe = recipe if recipe_file else correcting_recipe(reviewed, start)
            pairs = with_rehearsal(reviewed, start)
        recipe = checked(recipe, {"architecture": shape, "schedule": given(epochs=epochs, seed=seed)})
        train_normalizer(
            output, recipe, pairs=pairs, posts=posts, classifier=classifier, start_from=start_from
        )
    if is_main_process():
        dev = dev_figures(output)
        against = "your rewrites" if pairs else "the originals"
        say(f"On dev, {dev['civil']:.0%} of rewrites pass the classifier; {dev['copied']:.0%} are copies.")
        say(f"Their chrF against {against} is {100 * dev['chrf']:.1f}.")
        if start and pairs:
            say_comparisons(
                [compare_normalizers(start, output, pairs)], "chrF", f"the {held_out_split(pairs)} split"
            )
        coupled = ["--classifier", classifier] if classifier not in (None, "bundled") else []
        _say_how_to_run(*map(str, coupled), "--normalizer", str(output))


def _sheets(data: list[str]) -> list[Path]:
    """DATA as review sheets, or none where it is one source of another kind."""
    from tameez.batch.guards import is_sheet

    others = [name for name in data if not is_sheet(Path(name))]
    if others and len(data) > 1:
        raise TameezError(f"{others[0]} is not a review sheet. Give one table or corpus, or only sheets.")
    return [] if others else list(map(Path, data))


def _corrects(sheets: list[Path], start_from: str, labels: list[str], output: Path) -> bool:
    """A sheet is fine-tuned on as any table is if it adds a label, or if that run has begun."""
    from tameez.runtime.config import ClassifierConfig
    from tameez.runtime.folder import ModelFolder
    from tameez.training.folders import CHECKPOINT, model_path

    known = ModelFolder(model_path(start_from, "classifier"), ClassifierConfig).config.labels
    is_resumed = len(sheets) == 1 and (output / CHECKPOINT).exists()
    return not is_resumed and set(labels) <= {label.name for label in known}


def _correct(output: Path, sheets: list[Path], start_from: str, labels: list[str]) -> None:
    if not is_main_process():
        return
    with running(output):
        with needs_extra("train"):
            from tameez.classify.corrections import correct_classifier

        comparisons = correct_classifier(output, sheets, start_from=start_from, labels=labels)
    say_comparisons(comparisons, "macro-F1", "the sheets' rows, each held out in turn")
    say("These are a run's hardest posts, so both figures are lower than on the whole run.")
    _say_how_to_run("--classifier", str(output))


def _pairs_and_posts(
    source: "str | Pairs", more_posts: str | None, choice: DataChoice
) -> tuple["Pairs | None", "Labelled | None"]:
    """With two tables, the options for labels are the second's, and the others the first's."""
    from tameez.corpora.datasets import Pairs

    first = replace(choice, label_columns=None) if more_posts else choice
    data = source if isinstance(source, Pairs) else first.pairs_or_posts(source)
    if isinstance(data, Pairs):
        return data, replace(choice, text_column=None).posts(more_posts) if more_posts else None
    if more_posts:
        raise TameezError(f"--posts adds to rewrite pairs, and {source} has none. Leave --posts out.")
    return None, data


def _say_how_to_run(*options: str) -> None:
    say(f'Run the model with: tameez detox {quoted(*options)} --text "a post"')
