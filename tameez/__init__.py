"""Find abuse in English and Hinglish posts, and rewrite what can be said civilly.

docs/api.md lists the whole public interface. Every module inside this package is private.
"""

import os
from importlib import import_module
from typing import Any

from tameez.errors import TameezError, needs_extra

# ONNX Runtime would otherwise report its use to Microsoft. It reads this once, when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that `import tameez` is instant and needs no torch.
_HOMES = {
    "Detoxifier": "pipeline.detoxifier",
    "Result": "pipeline.result",
    "ChatRewriter": "pipeline.chat",
    "Edit": "text.edits",
    "Span": "text.spans",
    "run_dump": "batch.files",
    "Options": "batch.options",
    "apply_reviews": "review.applying",
    "romanise": "text.romanise",
    "clean": "text.cleaning",
    "load_posts": "corpora.loading",
    "load_pairs": "corpora.loading",
    "Schedule": "training.recipes",
    "read_recipe": "training.recipes",
    "ClassifierRecipe": "classify.recipe",
    "train_classifier": "classify.training",
    "Architecture": "runtime.config",
    "LossWeights": "normalize.recipe",
    "NormalizerRecipe": "normalize.recipe",
    "train_normalizer": "normalize.training",
    "evaluate_classifier": "benchmark.evaluation",
    "evaluate_normalizer": "benchmark.evaluation",
    "evaluate_outputs": "benchmark.evaluation",
    "benchmark_classifiers": "benchmark.api",
    "benchmark_normalizers": "benchmark.api",
    "MemeJudge": "multimodal.judge",
    "Ocr": "multimodal.ocr.reader",
    "load_memes": "corpora.memes.loading",
    "CapsuleRecipe": "multimodal.models.recipes",
    "OriolRecipe": "multimodal.models.recipes",
    "ConstantinRecipe": "multimodal.models.recipes",
    "train_memes": "multimodal.learning.training",
    "evaluate_memes": "benchmark.memes.evaluation",
    "benchmark_memes": "benchmark.memes.suite",
}
_NEED_EXTRAS = ("classify", "normalize", "multimodal", "benchmark", "corpora")
_EXTRAS = {
    "load_posts": "corpora",
    "load_pairs": "corpora",
    "load_memes": "corpora",
    "MemeJudge": "memes",
    "Ocr": "memes",
    "train_memes": "train-memes",
    "evaluate_memes": "train-memes",
    "benchmark_memes": "train-memes",
}

__all__ = [
    "TameezError",
    *(name for name, home in _HOMES.items() if not home.startswith(_NEED_EXTRAS)),
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tameez' has no attribute {name!r}")
    with needs_extra(_EXTRAS.get(name, "train")):
        return getattr(import_module(f"tameez.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    """Only what needs no extra, since `help(tameez)` loads every name that is listed."""
    return sorted([*__all__, *(name for name in globals() if name.startswith("__"))])
