"""From a recipe to an untrained network."""

from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from tameez.classify.capsules import CapsuleHead
from tameez.classify.encoders import Encoder, WordVectors, pretrained_encoder
from tameez.classify.model import ClassifierNetwork
from tameez.corpora.memes.dataset import Memes
from tameez.errors import TameezError
from tameez.multimodal.config import MemeConfig, TextInput
from tameez.multimodal.models.capsule import CapsuleFusion, ImageCapsules
from tameez.multimodal.models.constantin import STOP_WORDS, ConstantinFusion, WordBranch, word2vec_encoder
from tameez.multimodal.models.image_encoder import ImageEncoder
from tameez.multimodal.models.network import Fusion, MemeNetwork
from tameez.multimodal.models.oriol import OriolFusion
from tameez.multimodal.models.recipes import CapsuleRecipe, ConstantinRecipe, MemeRecipe, OriolRecipe
from tameez.multimodal.models.text_encoder import TextEncoder
from tameez.runtime.config import ClassifierConfig
from tameez.runtime.folder import WEIGHTS, ModelFolder
from tameez.runtime.glosses import Glosses
from tameez.training.folders import model_path

_HEAD_SIZE = 64


class _Parts(NamedTuple):
    head: Fusion
    text: TextInput | None = None
    tokenizer: Tokenizer | None = None
    encoder: TextEncoder | None = None
    glosses: Glosses = Glosses()


def new_network(recipe: MemeRecipe, memes: Memes) -> MemeNetwork:
    torch.manual_seed(recipe.schedule.seed)
    image = None if recipe.inputs == "text" else ImageEncoder(recipe.image_encoder, recipe.image_weights)
    image_size = image.size if image else 0
    match recipe:
        case CapsuleRecipe():
            parts = _capsule(recipe, memes.classes, image_size)
        case OriolRecipe():
            parts = _oriol(recipe, len(memes.classes), image_size)
        case ConstantinRecipe():
            parts = _constantin(recipe, memes, image_size)
    config = MemeConfig(
        family=str(recipe.__struct_config__.tag),
        classes=list(memes.classes),
        text=parts.text,
        image=image.input if image else None,
    )
    tokenizer = parts.tokenizer or Tokenizer(WordLevel())
    return MemeNetwork(config, tokenizer, parts.glosses, parts.encoder, image, parts.head)


def starting_point(recipe: MemeRecipe) -> str | None:
    """A digest of the weights of the text classifier that the recipe starts from, if there is one."""
    if not isinstance(recipe, CapsuleRecipe) or recipe.text_encoder or recipe.inputs == "image":
        return None
    folder = ModelFolder(model_path(recipe.start_from, "classifier"), ClassifierConfig)
    return folder.config.checksums[WEIGHTS]


def _capsule(recipe: CapsuleRecipe, classes: tuple[str, ...], image_size: int) -> _Parts:
    picture = (
        ImageCapsules(image_size, recipe.image_capsules, len(classes), recipe.image_dropout)
        if image_size
        else None
    )
    if recipe.inputs == "image":
        return _Parts(CapsuleFusion(CapsuleHead(1, 1, len(classes) - 1), picture))
    if recipe.text_encoder:
        bert, glosses = pretrained_encoder(recipe.text_encoder), Glosses()
        words = CapsuleHead(bert.module.config.hidden_size, _HEAD_SIZE, len(classes) - 1)
    else:
        start = ClassifierNetwork.load(model_path(recipe.start_from, "classifier"))
        if not isinstance(start.head, CapsuleHead) or isinstance(start.encoder, WordVectors):
            raise TameezError(f"{recipe.start_from} is not a BERT-Capsule. Start from a classifier that is.")
        width, size = start.config.encoder["hidden_size"], start.config.head_size
        words = CapsuleHead(width, size, len(classes) - 1, start.config.routing_rounds)
        for name, layer in words.named_children():  # all but the transforms, which are the classes' own
            layer.load_state_dict(getattr(start.head, name).state_dict())
        bert = Encoder(start.encoder, start.tokenizer, start.config.opening_id, start.config.closing_id)
        glosses = start.glosses
    encoder = TextEncoder(bert.module, recipe.tuned_text_layers, pooled=False)
    text = TextInput(cleaning="view", **_token_limits(bert, recipe))
    return _Parts(CapsuleFusion(words, picture), text, bert.tokenizer, encoder, glosses)


def _oriol(recipe: OriolRecipe, classes: int, image_size: int) -> _Parts:
    def fusion(text_size: int) -> Fusion:
        return OriolFusion(text_size + image_size, recipe.hidden_size, recipe.dropout, classes)

    if recipe.inputs == "image":
        return _Parts(fusion(0))
    bert = pretrained_encoder(recipe.text_encoder)
    encoder = TextEncoder(bert.module, recipe.tuned_text_layers, pooled=True)
    text = TextInput(cleaning="none", keywords=recipe.keywords, **_token_limits(bert, recipe))
    return _Parts(fusion(encoder.size + len(recipe.keywords)), text, bert.tokenizer, encoder)


def _constantin(recipe: ConstantinRecipe, memes: Memes, image_size: int) -> _Parts:
    def fusion(words: WordBranch | None) -> Fusion:
        return ConstantinFusion(words, image_size, recipe.dense_layers, recipe.dense_size, len(memes.classes))

    if recipe.inputs == "image":
        return _Parts(fusion(None))
    texts = memes.split("train")["text"].tolist()
    vectors = word2vec_encoder(recipe.word_vectors, texts, recipe.schedule.seed)
    text = TextInput(cleaning="lemmas", stop_words=STOP_WORDS, **_token_limits(vectors, recipe))
    return _Parts(fusion(WordBranch(vectors.module.table)), text, vectors.tokenizer)


def _token_limits(encoder: Encoder, recipe: MemeRecipe) -> dict:
    # [CLS] and [SEP] take two positions, and RoBERTa leaves two unused.
    window = min(recipe.window, encoder.description().get("max_position_embeddings", 1024) - 4)
    return {"window": window, "opening_id": encoder.opening_id, "closing_id": encoder.closing_id}
