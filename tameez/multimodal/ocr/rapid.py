"""RapidOCR, with the models that come in its wheel."""

from importlib.metadata import version
from pathlib import Path

import numpy as np
import rapidocr
from PIL import Image

from tameez.errors import TameezError
from tameez.multimodal.images import scaled
from tameez.multimodal.ocr.order import Piece

# Lines are found in a copy of this many pixels, and then read from the image itself.
_FEWEST_PIXELS, _MOST_PIXELS, _LONGEST_SIDE = 200_000, 1_100_000, 4000
_LINE_HEIGHT = 48
_NARROWING = 0.85  # on MultiOFF's validation images, narrower lines were read sooner and no worse
_SETTINGS = {
    "Global.log_level": "critical",
    "Global.use_cls": False,  # it turns lines that are upside down, which memes hardly have
    "Global.use_preprocess_img": False,
    "Det.limit_type": "max",
    "Det.limit_side_len": _LONGEST_SIDE,
    "Rec.rec_img_shape": [3, _LINE_HEIGHT, 2 * _LINE_HEIGHT],  # shorter lines are padded to this
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # the cores are shared out among workers
}


class Rapid:
    kept_from, sure_from = 0.5, 0.7  # confidences

    def __init__(self) -> None:
        self.description = {"engine": "rapidocr", "version": version("rapidocr")}
        # Given their paths, it never looks for models on the network.
        paths = {f"{part}.model_path": _model(part.lower()) for part in ("Det", "Rec")}
        self._engine = rapidocr.RapidOCR(params=_SETTINGS | paths)

    def pieces(self, image: Image.Image) -> list[Piece]:
        small = scaled(image, _FEWEST_PIXELS, _MOST_PIXELS, _LONGEST_SIDE)
        canvas = Image.new("RGB", (max(small.width, 32), max(small.height, 32)))  # the least that it takes
        canvas.paste(small)
        boxes = getattr(self._engine(canvas, use_det=True, use_rec=False), "boxes", None)
        stretch = np.array(image.size) / small.size
        return [] if boxes is None else [self._piece(image, corners * stretch) for corners in boxes]

    def _piece(self, image: Image.Image, corners: np.ndarray) -> Piece:
        """`corners` run clockwise from the top left. A line a call, since a batch is padded to its widest."""
        width, height = (max(1, round(float(np.linalg.norm(corners[at] - corners[0])))) for at in (1, 3))
        outline = corners[[0, 3, 2, 1]].ravel().tolist()
        line = image.transform((width, height), Image.Transform.QUAD, outline, Image.Resampling.BICUBIC)
        if height >= 1.5 * width:
            line = line.transpose(Image.Transpose.ROTATE_90)
        length = min(round(_NARROWING * _LINE_HEIGHT * line.width / line.height), _LONGEST_SIDE)
        read = self._engine(line.resize((length, _LINE_HEIGHT)), use_det=False, use_rec=True)
        texts, scores = getattr(read, "txts", None) or [""], getattr(read, "scores", None) or [0]
        return Piece(texts[0].strip(), float(scores[0]), *corners.min(0).tolist(), *corners.max(0).tolist())


def _model(part: str) -> str:
    found = sorted((Path(rapidocr.__file__).parent / "models").glob(f"PP-OCRv*_{part}_small.onnx"))
    if not found:
        raise TameezError(
            "RapidOCR is installed without its models. Run: pip install --force-reinstall --no-deps rapidocr"
        )
    return str(found[-1])
