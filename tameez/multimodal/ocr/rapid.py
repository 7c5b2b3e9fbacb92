"""RapidOCR, with the models that come in its wheel."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path

import numpy as np
import rapidocr
from PIL import Image

from tameez.errors import TameezError
from tameez.multimodal.images import scaled
from tameez.multimodal.ocr.order import Piece

# Lines are found in a copy of this many pixels, and then read from the image itself.
_MIN_PIXELS, _MAX_PIXELS, _LONGEST_SIDE = 200_000, 1_100_000, 4000
_LINE_HEIGHT = 48
_NARROWING = 0.85  # on MultiOFF's validation images, narrower lines were read sooner and no worse
_MIN_DENSITY = 0.5  # letters for each line height of length: real writing has 1 to 3
_RETRY_BELOW = 0.9  # confidence: upside-down lines are misread at up to about 0.85
_TURNS_OF_A_ROW = (None, Image.Transpose.ROTATE_180, Image.Transpose.FLIP_LEFT_RIGHT)
_TURNS_OF_A_COLUMN = (Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_270)
_SETTINGS = {
    "Global.log_level": "critical",
    "Global.use_cls": False,  # doubtful lines are read in other orientations instead, mirrored too
    "Global.use_preprocess_img": False,
    "Det.limit_type": "max",
    "Det.limit_side_len": _LONGEST_SIDE,
    "Rec.rec_img_shape": [3, _LINE_HEIGHT, 2 * _LINE_HEIGHT],  # shorter lines are padded to this
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # the cores are shared out among workers
}

Turn = Image.Transpose | None


class Rapid:
    keep_threshold, confident_threshold = 0.5, 0.85

    def __init__(self) -> None:
        self.description = {"engine": "rapidocr", "version": version("rapidocr")}
        # Given their paths, it never looks for models on the network.
        paths = {f"{part}.model_path": _model(part.lower()) for part in ("Det", "Rec")}
        self._engine = rapidocr.RapidOCR(params=_SETTINGS | paths)

    def pieces(self, image: Image.Image) -> list[Piece]:
        """An image whose lines mostly need one turn is turned and read again, to get them in order."""
        lines = self._lines(image)
        letters: Counter[Turn] = Counter({None: 0})
        for piece, turn in lines:
            letters[turn] += len(piece.text) * (piece.confidence >= self.confident_threshold)
        if (turn := letters.most_common(1)[0][0]) is not None:
            lines = self._lines(image.transpose(turn))
        return [piece for piece, _ in lines]

    def _lines(self, image: Image.Image) -> list[tuple[Piece, Turn]]:
        small = scaled(image, _MIN_PIXELS, _MAX_PIXELS, _LONGEST_SIDE)
        canvas = Image.new("RGB", (max(small.width, 32), max(small.height, 32)))  # the least that it takes
        canvas.paste(small)
        boxes = getattr(self._engine(canvas, use_det=True, use_rec=False), "boxes", None)
        stretch = np.array(image.size) / small.size
        return [] if boxes is None else [self._line(image, corners * stretch) for corners in boxes]

    def _line(self, image: Image.Image, corners: np.ndarray) -> tuple[Piece, Turn]:
        """`corners` run clockwise from the top left."""
        width, height = (max(1, round(float(np.linalg.norm(corners[at] - corners[0])))) for at in (1, 3))
        outline = corners[[0, 3, 2, 1]].ravel().tolist()
        line = image.transform((width, height), Image.Transform.QUAD, outline, Image.Resampling.BICUBIC)
        turn, *others = _TURNS_OF_A_COLUMN if height >= 1.5 * width else _TURNS_OF_A_ROW
        text, confidence = self._recognised(line, turn)
        # A letter or two is a letter or two in any orientation.
        for other in others if max(width, height) >= 2 * min(width, height) else ():
            if confidence >= _RETRY_BELOW:
                break
            other_text, other_confidence = self._recognised(line, other)
            if other_confidence >= max(confidence, self.confident_threshold):
                text, confidence, turn = other_text, other_confidence, other
        return Piece(text, confidence, *corners.min(0).tolist(), *corners.max(0).tolist()), turn

    def _recognised(self, line: Image.Image, turn: Turn) -> tuple[str, float]:
        """A line a call, since a batch is padded to its widest."""
        line = line if turn is None else line.transpose(turn)
        aspect_ratio = line.width / line.height
        length = min(round(_NARROWING * _LINE_HEIGHT * aspect_ratio), _LONGEST_SIDE)
        read = self._engine(line.resize((length, _LINE_HEIGHT)), use_det=False, use_rec=True)
        texts, scores = getattr(read, "txts", None) or [""], getattr(read, "scores", None) or [0]
        # Its score is a mean over what it read, however little of the line that is.
        coverage = min(1, len(texts[0].replace(" ", "")) / (_MIN_DENSITY * aspect_ratio))
        return texts[0].strip(), float(scores[0]) * coverage


def _model(part: str) -> str:
    found = sorted((Path(rapidocr.__file__).parent / "models").glob(f"PP-OCRv*_{part}_small.onnx"))
    if not found:
        raise TameezError(
            "RapidOCR is installed without its models. Run: pip install --force-reinstall --no-deps rapidocr"
        )
    return str(found[-1])
