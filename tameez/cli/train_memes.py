"""`tameez train memes`."""

from typing import Annotated, Any, Literal

import typer

from tameez.cli import train_shared as shared
from tameez.cli.data_options import Corpora, Harmless
from tameez.cli.meme_options import Data, Languages, OcrEngine, chosen_ocr
from tameez.cli.terminal import say
from tameez.cli.train_shared import given, model_option
from tameez.errors import TameezError, needs_extra

Family = Literal["capsule", "oriol", "constantin"]
Inputs = Literal["both", "text", "image"]


def memes(
    data: Data,
    output: shared.Output,
    recipe_file: shared.RecipeFile = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Passes over the data, frozen or not.")
    ] = None,
    seed: shared.Seed = None,
    family: Annotated[Family, model_option("--family", "capsule, which is ours, by default.")] = "capsule",
    inputs: Annotated[
        Inputs | None, model_option("--inputs", "What the model sees; both by default.")
    ] = None,
    start_from: Annotated[
        str | None, model_option("--start-from", "capsule: a text classifier, bundled by default.", "DIR")
    ] = None,
    encoder: Annotated[
        str | None,
        model_option("--encoder", "capsule, oriol: a BERT-family model's name or folder.", "NAME|DIR"),
    ] = None,
    word_vectors: Annotated[
        str | None, model_option("--word-vectors", "constantin: word2vec's vectors, as text.", "FILE")
    ] = None,
    image_encoder: Annotated[
        str | None, model_option("--image-encoder", "A timm model, such as timm/resnet50.a1_in1k.", "NAME")
    ] = None,
    image_weights: Annotated[
        str | None,
        model_option("--image-weights", "Its .safetensors file, in place of the download.", "FILE"),
    ] = None,
    unfreeze_at: Annotated[
        int | None, model_option("--unfreeze-at", "Fine-tune the encoders' tops after N epochs.", "N")
    ] = None,
    ocr: OcrEngine = None,
    language: Languages = None,
    harmless: Harmless = None,
    corpora: Corpora = None,
) -> None:
    """Train a model that sees a meme's picture as well as its words."""
    if start_from and encoder:
        raise TameezError("--encoder takes the place of --start-from. Give only one of the two.")
    with shared.running(output):
        with needs_extra("train-memes"):
            from tameez.multimodal.learning.training import train_memes

        from tameez.corpora.memes.loading import load_memes
        from tameez.multimodal.models.recipes import FAMILIES
        from tameez.training.recipes import checked, read_recipe

        reader = chosen_ocr(ocr, language)
        kind = FAMILIES[family]
        changes: dict[str, Any] = {}
        for option, key, value in (
            ("--start-from", "start_from", start_from),
            ("--encoder", "text_encoder", encoder),
            ("--word-vectors", "word_vectors", word_vectors),
        ):
            if value and key not in kind.__struct_fields__:
                raise TameezError(f"{option} does not apply to --family {family}. Leave it out.")
            changes |= given(**{key: value})
        changes |= {"text_encoder": ""} if start_from else {}
        changes |= given(
            inputs=inputs,
            image_encoder=image_encoder,
            image_weights=image_weights,
            unfreeze_at=unfreeze_at,
            schedule=given(epochs=epochs, seed=seed),
        )
        recipe = checked(read_recipe(recipe_file, kind) if recipe_file else kind(), changes)
        labelled = load_memes(data, harmless=harmless, corpora=corpora)
        shared.tell(f"Memes: {shared.counts(labelled)}. Classes: {', '.join(labelled.classes)}.")
        train_memes(output, recipe, memes=labelled, ocr=reader)
    if shared.is_main_process():
        dev = shared.dev_figures(output)
        say(f"Macro-F1 {dev['macro_f1']:.1f} on {dev['rows']:,} dev memes.")
        say(f"Run the model with: tameez memes {shared.quoted('--model', str(output))} PATH")
