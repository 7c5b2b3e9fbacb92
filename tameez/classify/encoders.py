"""What turns tokens into vectors: a Hugging Face BERT-family model, or a plain table of word vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers
from tokenizers import Tokenizer
from torch import nn

from tameez.errors import TameezError

WORD_VECTORS = "word-vectors"


class WordVectors(nn.Module):
    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.table = nn.Embedding(words, size)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.table


@dataclass
class Encoder:
    module: Any
    tokenizer: Tokenizer
    opening_id: int
    closing_id: int

    def description(self) -> dict[str, Any]:
        """Enough to build the same shape again with no download."""
        words, size = self.module.get_input_embeddings().weight.shape
        if isinstance(self.module, WordVectors):
            return {"model_type": WORD_VECTORS, "vocab_size": words, "hidden_size": size}
        width = self.module.config.hidden_size  # ELECTRA's and ALBERT's embeddings are narrower
        return self.module.config.to_diff_dict() | {"hidden_size": width, "_name_or_path": ""}


def from_hub(name: str, role: str, kind: Any = transformers.AutoModel) -> tuple[Any, Any]:
    """A tokenizer and a model, from a folder or by Hugging Face name, which `NAME@REVISION` pins.

    Only safetensors weights are read.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    repository, _, revision = (name, "", "") if Path(name).exists() else name.partition("@")
    source = {"pretrained_model_name_or_path": repository, "revision": revision or "main"}
    try:
        wrapped = transformers.AutoTokenizer.from_pretrained(**source)
        module = kind.from_pretrained(**source, use_safetensors=True, dtype="float32")
    except (OSError, ValueError) as error:
        raise TameezError(
            f"Cannot load the {role} {name!r}: {str(error).splitlines()[0]} "
            "Check the name and the network, or give a folder that holds the model."
        ) from error
    return wrapped, module


def pretrained_encoder(name: str) -> Encoder:
    wrapped, module = from_hub(name, "encoder")
    if wrapped.cls_token_id is None or wrapped.sep_token_id is None:
        raise TameezError(
            f"{name} is not a BERT-family encoder: it has no [CLS] and [SEP]. Choose one that is."
        )
    tokenizer = wrapped.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Encoder(_for_training(module), tokenizer, wrapped.cls_token_id, wrapped.sep_token_id)


def blank_encoder(description: dict[str, Any]) -> nn.Module:
    if description["model_type"] == WORD_VECTORS:
        return WordVectors(description["vocab_size"], description["hidden_size"])
    return _for_training(transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**description)))


def _for_training(module: Any) -> nn.Module:
    if getattr(module, "pooler", None) is not None:
        module.pooler = None  # no head reads it
    # On posts this short, the fused kernel's backward pass doubles the time of a CPU step.
    module.set_attn_implementation("eager")
    # Drawing dropout masks inside the encoder is slow on a CPU. The head has its own.
    for layer in module.modules():
        if isinstance(layer, nn.Dropout):
            layer.p = 0.0
    return module
