"""A trained model of memes, run without torch."""

from pathlib import Path

import numpy as np
from PIL import Image

from tameez.multimodal.config import GRAPH, MemeConfig
from tameez.multimodal.inputs import keyword_vector, padded_ids, pixels, token_ids
from tameez.runtime.folder import CONFIG, ModelFolder
from tameez.runtime.glosses import Glosses


class MemeModel:
    def __init__(self, path: Path | str) -> None:
        self.folder = ModelFolder(path, MemeConfig)
        self.config = self.folder.config
        self._tokenizer, self._glosses = self.folder.tokenizer(), Glosses.of(self.folder)
        (self._session,) = self.folder.sessions(GRAPH)
        with self.folder.checking(f"{CONFIG} does not fit the weights"):
            outputs = len(self.probabilities("a", Image.new("RGB", (1, 1))))
            if outputs != len(self.config.classes):
                raise ValueError(f"it has {len(self.config.classes)} classes for {outputs} outputs")

    def probabilities(self, text: str, image: Image.Image) -> np.ndarray:
        """One for each class."""
        inputs = {}
        if how := self.config.text:
            inputs["ids"], inputs["mask"] = padded_ids([token_ids(text, how, self._tokenizer, self._glosses)])
            inputs["keywords"] = keyword_vector(text, how)[None]
        if self.config.image:
            inputs["pixels"] = pixels(image, self.config.image)[None]
        wanted = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        return self._session.run(None, wanted)[0][0]
