"""A Hugging Face sequence classifier as the judge of civility."""

import re

import numpy as np
import torch
import transformers

from tameez.classify.encoders import from_hub
from tameez.errors import TameezError
from tameez.training.batching import sorted_batches

_ABUSE = "toxic(ity)?|offensive|hate(ful|speech)?|abusive"
_CIVIL = re.compile(f"neutral|normal|clean|civil|polite|neither|no[nt]?({_ABUSE})")
_MOST_TOKENS = 512  # as in TextDetox 2024


class ToxicityClassifier:
    """Gives the probability that each text is civil."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = from_hub(
            name, "STA judge", transformers.AutoModelForSequenceClassification
        )
        config = self._model.config
        # transformers would give a bare encoder a random head.
        if not any("SequenceClassification" in each for each in config.architectures or ()):
            raise TameezError(f"{name} is not a text classifier. Give --sta-judge one trained on toxicity.")
        labels = [re.sub(r"[\W_]", "", config.id2label[at].lower()) for at in range(config.num_labels)]
        self._is_multi_label = config.problem_type == "multi_label_classification" or len(labels) == 1
        civil = [at for at, label in enumerate(labels) if _CIVIL.fullmatch(label)]
        toxic = [at for at, label in enumerate(labels) if re.fullmatch(_ABUSE, label)]
        if labels in (["label0"], ["label0", "label1"]):
            toxic = [len(labels) - 1]
        if not (civil or toxic):
            raise TameezError(
                f"It is not clear which label of {name} means toxic: {', '.join(config.id2label.values())}. "
                "Name one `toxic` or `neutral` in its config.json."
            )
        self._civil, self._toxic = civil, toxic
        self._longest = min(
            _MOST_TOKENS,
            self._tokenizer.model_max_length,
            getattr(config, "max_position_embeddings", _MOST_TOKENS),
        )

    @torch.no_grad()
    def __call__(self, texts: list[str]) -> np.ndarray:
        civility = np.zeros(len(texts))
        for rows in sorted_batches([len(text) for text in texts]):
            batch = self._tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=self._longest,
                return_tensors="pt",
            )
            civility[rows] = self._civility(self._model(**batch).logits).numpy()
        return civility

    def _civility(self, logits: torch.Tensor) -> torch.Tensor:
        chances = logits.sigmoid() if self._is_multi_label else logits.softmax(1)
        combined = torch.amax if self._is_multi_label else torch.sum
        if self._civil:
            return combined(chances[:, self._civil], 1)
        return 1 - combined(chances[:, self._toxic], 1)
