"""Teaching an English encoder the words of Hindi, Hinglish and emoji before it is fine-tuned.

An English WordPiece vocabulary shreds Hinglish and cannot spell Devanagari. So frequent words become
tokens, and each starts from the English embedding of what it means: a multilingual sentence encoder
gives its meaning, and a linear map, fitted on English words, takes that to the embedding table.
"""

import json
from collections import Counter
from collections.abc import Iterable

import emoji
import regex
import torch
from tokenizers import Tokenizer
from torch import Tensor

from tameez.classify.encoders import Encoder, pretrained_encoder
from tameez.classify.glossary import hindi_glossary
from tameez.errors import TameezError
from tameez.text import lexicon
from tameez.text.romanise import romanise
from tameez.training.batching import padded, sorted_batches

_DEVANAGARI = regex.compile(r"\p{Devanagari}+")
_SYLLABLE = regex.compile(r"(?:\p{L}\u094d)*\p{L}\p{M}*")
_RAREST = 4
_SYLLABLES = 500
_ANCHOR_WORDS = 6000


def extend_vocabulary(encoder: Encoder, readings: Iterable[str], words: int, guide_name: str) -> None:
    """Add the commonest words that the tokenizer splits, the lexicon, emoji and Devanagari syllables."""
    description = json.loads(encoder.tokenizer.to_str())
    if description["model"]["type"] != "WordPiece":
        raise TameezError(
            "extra_words needs an encoder with a WordPiece vocabulary, as BERT has. Set it to 0."
        )
    vocabulary: dict[str, int] = description["model"]["vocab"]
    counts = Counter(word for text in readings for word in text.split())
    added = _new_tokens(counts, words, vocabulary)
    vectors = _starting_vectors(encoder, _meanings(added, counts), guide_name)
    _move_towards_glosses(encoder, added, vectors)

    vocabulary |= {token: at for at, token in enumerate(added, len(vocabulary))}
    description["normalizer"] = None  # the view has done that, and BERT's would strip Hindi's vowel signs
    encoder.tokenizer = Tokenizer.from_str(json.dumps(description))
    table = encoder.module.resize_token_embeddings(len(vocabulary), mean_resizing=False)
    table.weight.data[len(vocabulary) - len(added) :] = vectors


def main_directions(table: Tensor, size: int) -> Tensor:
    """A narrower table for a small model to start from, in which unseen insults look like seen ones."""
    centred = table - table.mean(0)
    reduced = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :size]
    return 0.5 * reduced / reduced.std()


def _new_tokens(counts: Counter[str], words: int, known: dict[str, int]) -> list[str]:
    unknown = [word for word, count in counts.most_common() if count >= _RAREST and word not in known]
    common = [word for word in unknown if not word.isdigit()][:words]
    syllables = Counter(
        part for word in counts if _DEVANAGARI.fullmatch(word) for part in _SYLLABLE.findall(word)
    ).most_common(_SYLLABLES)
    parts = [*(part for part, _ in syllables), *map(chr, range(0x900, 0x980))]
    emojis = sorted(picture for picture in emoji.EMOJI_DATA if len(picture) == 1)
    tokens = [*common, *lexicon.terms(), *emojis, *parts, *(f"##{part}" for part in parts)]
    return [token for token in dict.fromkeys(tokens) if token not in known]


def _meanings(tokens: list[str], counts: Counter[str]) -> list[str]:
    """Each token in the form that the guide knows best: Hinglish in Devanagari, an emoji by its name."""
    in_devanagari = {
        romanise(word): word for word, _ in counts.most_common()[::-1] if _DEVANAGARI.fullmatch(word)
    }
    return [
        emoji.demojize(in_devanagari.get(token, token.removeprefix("##")), delimiters=("", "")).replace(
            "_", " "
        )
        for token in tokens
    ]


@torch.no_grad()
def _starting_vectors(encoder: Encoder, meanings: list[str], guide_name: str) -> Tensor:
    table = encoder.module.get_input_embeddings().weight
    by_id = sorted(encoder.tokenizer.get_vocab().items(), key=lambda item: item[1])
    anchors = dict([item for item in by_id if regex.fullmatch("[a-z]{2,}", item[0])][:_ANCHOR_WORDS])
    guide = pretrained_encoder(guide_name)
    known, wanted = _embed(guide, list(anchors)), _embed(guide, meanings)
    targets = table[list(anchors.values())]

    centre, target_centre = known.mean(0), targets.mean(0)
    known, wanted, targets = known - centre, wanted - centre, targets - target_centre
    mapping = torch.linalg.solve(known.T @ known + torch.eye(known.shape[1]), known.T @ targets)
    # Regression shrinks its answers, and words that the guide does not know would all start alike.
    directions = torch.nn.functional.normalize(wanted @ mapping)
    noise = torch.nn.functional.normalize(torch.randn_like(directions))
    return target_centre + (0.8 * directions + 0.3 * noise) * targets.norm(dim=1).mean()


@torch.no_grad()
def _move_towards_glosses(encoder: Encoder, tokens: list[str], vectors: Tensor) -> None:
    """Where the glossary has a word, its English meaning is a surer start than the guide's."""
    table, glossary = encoder.module.get_input_embeddings().weight, hindi_glossary()
    for at, token in enumerate(tokens):
        if ids := encoder.tokenizer.encode(glossary.get(token, ""), add_special_tokens=False).ids:
            vectors[at] = 0.8 * table[ids].sum(0) / len(ids) ** 0.5 + 0.3 * vectors[at]


def _embed(guide: Encoder, texts: list[str]) -> Tensor:
    rows = [each.ids for each in guide.tokenizer.encode_batch(texts)]
    vectors = torch.empty(len(rows), guide.module.config.hidden_size)
    for batch in sorted_batches([len(row) for row in rows], 256):
        ids, mask = padded([rows[at] for at in batch], vectors.device)
        vectors[batch] = (guide.module(ids, attention_mask=mask)[0] * mask[..., None]).sum(1)
    return torch.nn.functional.normalize(vectors)
