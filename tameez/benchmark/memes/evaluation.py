"""Measuring one judge of memes, and the OCR, on labelled memes."""

from typing import Any

import numpy as np
from tqdm import tqdm

from tameez.benchmark.evaluation import Evaluation
from tameez.benchmark.tables import grid
from tameez.corpora.memes.dataset import Memes
from tameez.errors import TameezError
from tameez.metrics.classification import classification_figures, macro_f1
from tameez.metrics.transcription import word_figures
from tameez.multimodal.images import image_bytes
from tameez.multimodal.judge import MemeJudge
from tameez.multimodal.usable import readable

_GUESSES = 1000


def evaluate_memes(
    memes: Memes, judge: MemeJudge | None = None, *, split: str = "test", read_images: bool = False
) -> Evaluation:
    """The product's own verdicts, from the corpus's texts or, with `read_images`, from OCR.

    A judge that lacks the corpus's classes is asked only whether a meme is harmless. A skipped one counts so.
    """
    judge = judge or MemeJudge()
    rows = readable(memes.split(split))
    if rows.empty:
        raise TameezError(f"These memes have no {split} split. Choose another with --split.")
    texts = [text if isinstance(text, str) else None for text in rows["text"]]
    results = [
        judge.classify(image, text=None if read_images else text)
        for image, text in zip(tqdm(rows["image"], disable=None, leave=False), texts, strict=True)
    ]
    classes, gold = memes.classes, rows["label"].to_numpy(int)
    if tuple(judge.labels) != classes[1:]:
        classes, gold = (classes[0], classes[1] if len(classes) == 2 else "any other"), gold.clip(max=1)

    records: list[dict[str, Any]] = []
    for result, right in zip(results, gold.tolist(), strict=True):
        scores = result.scores or dict.fromkeys(judge.labels, 0.0)
        guess = max(result.flags, key=scores.__getitem__, default=None)
        shares = list(scores.values()) if len(classes) > 2 else [max(scores.values())]
        predicted = 0 if guess is None else classes.index(guess) if len(classes) > 2 else 1
        records.append(
            {
                "image": result.id,
                "text": result.text,
                "label": classes[right],
                "predicted": classes[predicted],
                "correct": predicted == right,
                "belief": round([1 - sum(shares), *shares][right], 4),  # in the right class
                "reason": result.reason,
                "scores": result.scores,
            }
        )
    figures = classification_figures(
        gold, np.array([classes.index(r["predicted"]) for r in records]), classes
    )
    counts = np.bincount(gold, minlength=len(classes))
    figures["skipped"] = sum(result.status == "skipped" for result in results)
    figures["references"] = {
        "chance": chance_figures(gold, counts),
        "majority class": plain_figures(gold, np.full(len(gold), counts.argmax()), len(classes)),
    }
    if read_images and None not in texts:
        words = [judge._reader.read(image_bytes(image)) for image in rows["image"]]
        figures["ocr"] = judge._reader.describe() | word_figures(
            rows["text"].tolist(), [w.text for w in words]
        )
        figures["ocr"]["seconds_an_image"] = float(np.mean([each.seconds for each in words]))
    order = sorted(range(len(records)), key=lambda at: (records[at]["correct"], records[at]["belief"]))
    return Evaluation(figures, [records[at] | {"row": at} for at in order])


def chance_figures(gold: np.ndarray, counts: np.ndarray) -> dict[str, float]:
    """The mean figures of guessing each class as often as `counts` has it."""
    guesses = np.random.default_rng(0).choice(len(counts), (_GUESSES, len(gold)), p=counts / counts.sum())
    each = [plain_figures(gold, guess, len(counts)) for guess in guesses]
    return {name: float(np.mean([figures[name] for figures in each])) for name in each[0]}


def plain_figures(gold: np.ndarray, predicted: np.ndarray, classes: int) -> dict[str, float]:
    return {
        "accuracy": 100 * float((gold == predicted).mean()),
        "macro_f1": macro_f1(gold, predicted, classes),
    }


def memes_report(evaluations: dict[str, Evaluation], worst: int) -> str:
    parts = []
    for source, evaluation in evaluations.items():
        figures = evaluation.figures
        low, high = figures["macro_f1_interval"]
        overall = [
            [name, f"{each['accuracy']:.1f}", f"{each['macro_f1']:.1f}"]
            for name, each in (figures["references"] | {"the model": figures}).items()
        ]
        overall[-1][-1] += f" ({low:.1f}-{high:.1f})"
        by_class = [
            [name, *(f"{each:.1f}" for each in scores.values()), *map(str, counts)]
            for (name, scores), counts in zip(figures["classes"].items(), figures["confusion"], strict=True)
        ]
        parts += [
            grid([f"{source}, {figures['posts']:,} memes", "accuracy", "macro-F1 (95%)"], overall),
            grid(["class", "precision", "recall", "F1", *(f"as {c}" for c in figures["classes"])], by_class),
        ]
        if figures["skipped"]:
            parts.append(f"{figures['skipped']:,} were skipped, and count as not flagged.\n")
        if ocr := figures.get("ocr"):
            parts.append(
                f"{ocr['engine']} {ocr['version']}: word F1 {ocr['word_f1']:.3f} (precision "
                f"{ocr['word_precision']:.3f}, recall {ocr['word_recall']:.3f}, mean of images "
                f"{ocr['mean_word_f1']:.3f}), {ocr['seconds_an_image']:.2f} processor seconds an image.\n"
            )
        for meme in evaluation.worst(worst):
            text = " ".join((meme["text"] or "").split())
            parts.append(f"{meme['image']}: labelled {meme['label']}; judged {meme['predicted']}\n  {text}\n")
    return "\n".join(parts).rstrip()
