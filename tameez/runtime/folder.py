"""A model folder: config.json, tokenizer.json, weights.safetensors and ONNX graphs that hold no weights."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
import numpy as np
import onnxruntime
import safetensors.numpy
from tokenizers import Tokenizer

from tameez.errors import TameezError
from tameez.runtime.config import FORMAT_VERSION, ModelConfig
from tameez.runtime.devices import session_on

BUNDLED = Path(__file__).parent.parent / "bundled"
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "weights.safetensors"
SCALE_SUFFIX = ".scale"  # an int8 tensor times its scales, one for each row, gives the weights

Config = TypeVar("Config", bound=ModelConfig)


class ModelFolder(Generic[Config]):
    """Reads a folder, and checks each file against its checksum before anything parses it."""

    def __init__(self, path: Path | str, kind: type[Config]) -> None:
        self.path = Path(path)
        self._is_bundled = self.path.resolve().parent == BUNDLED.resolve()
        self.name = "bundled" if self._is_bundled else self.path.resolve().name
        self._kind = kind.__struct_config__.tag
        with self.checking(f"{CONFIG} cannot be read"):
            raw = self._config_bytes()
            self.config = self._parse(raw, kind)
        self.digest = hashlib.sha256(raw).hexdigest()  # of the whole model, through the checksums in it
        for name in self.config.checksums:
            with self.checking(f"{name} cannot be read"):
                if not (self.path / name).is_file():
                    raise self._damaged(f"{name} is missing")

    @contextmanager
    def checking(self, cause: str) -> Iterator[None]:
        """Report any failure as damage. tokenizers and onnxruntime raise nothing narrower than Exception."""
        try:
            yield
        except TameezError:
            raise
        except Exception as error:
            raise self._damaged(f"{cause} ({' '.join(str(error).split())[:200]})") from error

    def _config_bytes(self) -> bytes:
        if self.path == Path("bundled") and not self.path.exists():
            raise TameezError("There is no folder called bundled. To use the bundled model here, name none.")
        if not (self.path / CONFIG).is_file():
            raise TameezError(
                f"{self.path} is not a model folder: it has no {CONFIG}. "
                f"Name a folder made by `tameez train {self._kind}`."
            )
        return (self.path / CONFIG).read_bytes()

    def tokenizer(self) -> Tokenizer:
        with self.checking(f"{TOKENIZER} cannot be read"):
            return Tokenizer.from_buffer(self.read(TOKENIZER))

    def weights(self, name: str = WEIGHTS) -> dict[str, np.ndarray]:
        with self.checking(f"{name} cannot be read"):
            return safetensors.numpy.load(self.read(name))

    def sessions(
        self, *graphs: str, on_gpu: str | None = None, weights: dict[str, np.ndarray] | None = None
    ) -> list[onnxruntime.InferenceSession]:
        weights, sessions = weights or self.weights(), []
        for graph in graphs:
            with self.checking(f"{graph}.onnx cannot be loaded"):
                sessions.append(
                    _session(self.read(f"{graph}.onnx"), weights, "cuda" if graph == on_gpu else "cpu")
                )
        return sessions

    def _parse(self, raw: bytes, kind: type[Config]) -> Config:
        header = msgspec.json.decode(raw.decode(json.detect_encoding(raw)), type=dict)
        version = header.get("format_version")
        if not isinstance(version, int) or version < 1:
            raise TameezError(
                f"{self.path} is not a tameez model. Name a folder made by `tameez train {self._kind}`."
            )
        if version > FORMAT_VERSION:
            raise TameezError(f"{self.path} was made by a newer tameez (format {version}). Upgrade tameez.")
        if header.get("kind") != self._kind:
            raise TameezError(f"{self.path} holds a {header.get('kind')}. Name a {self._kind}'s folder.")
        return msgspec.convert(header, kind)

    def read(self, name: str) -> bytes:
        if name not in self.config.checksums:
            raise self._damaged(f"{CONFIG} does not list {name}")
        with self.checking(f"{name} cannot be read"):
            content = (self.path / name).read_bytes()
        if hashlib.sha256(content).hexdigest() != self.config.checksums[name]:
            raise self._damaged(f"{name} does not match its checksum")
        return content

    def _damaged(self, cause: str) -> TameezError:
        remedy = "Install tameez again." if self._is_bundled else "Copy or train the model again."
        return TameezError(f"The model in {self.path} is damaged: {cause}. {remedy}")


def write_folder(
    path: Path,
    config: ModelConfig,
    tokenizer: Tokenizer,
    weights: dict[str, np.ndarray],
    other_files: Mapping[str, bytes],
) -> None:
    """The config is written last, so a half-written folder is never taken for a model."""
    files = {TOKENIZER: tokenizer.to_str().encode(), WEIGHTS: safetensors.numpy.save(weights)}
    files |= other_files
    path.mkdir(parents=True, exist_ok=True)
    (path / CONFIG).unlink(missing_ok=True)
    for name, content in files.items():
        (path / name).write_bytes(content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    write_config(path, msgspec.structs.replace(config, checksums=checksums))


def write_config(path: Path, config: ModelConfig) -> None:
    (path / CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(config)) + b"\n")


def copy_model(source: Path, target: Path) -> None:
    """Copy a model without the checkpoint and logs that training left beside it."""
    target.mkdir(parents=True, exist_ok=True)
    for name in [*msgspec.json.decode((source / CONFIG).read_bytes())["checksums"], CONFIG]:
        shutil.copyfile(source / name, target / name)


def _session(graph: bytes, weights: dict[str, np.ndarray], device: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One short post is too little work to share among threads.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, and need not be printed too
    # Without this, int8 products overflow on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    names = [name for name in weights if weight_marker(name).encode() in graph]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[name]) for name in names]
    options.add_external_initializers(names, values)
    return session_on(device, graph, options)


def weight_marker(name: str) -> str:
    """What a graph gives as the location of a weight. It can be found without an ONNX parser."""
    return f"{WEIGHTS}({name})"
