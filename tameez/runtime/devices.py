"""Choosing where ONNX Runtime runs a graph."""

import onnxruntime
from onnxruntime import InferenceSession, SessionOptions

from tameez.errors import TameezError

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_NO_GPU = (
    "No GPU can be used: CUDA did not start{}. Check that nvidia-smi lists one and that the CUDA and cuDNN "
    "libraries are installed, or use --device cpu."
)


def check_device(device: str) -> None:
    if device not in ("cpu", "cuda"):
        raise TameezError(f"There is no device called {device!r}. Choose cpu or cuda.")
    if device == "cuda" and _CUDA not in onnxruntime.get_available_providers():
        raise TameezError(
            "No GPU can be used: this ONNX Runtime was built without CUDA. Use --device cpu or, if there is "
            "an NVIDIA GPU, run: pip uninstall onnxruntime && pip install onnxruntime-gpu"
        )


def session_on(device: str, graph: bytes, options: SessionOptions) -> InferenceSession:
    if device == "cpu":
        return InferenceSession(graph, options, providers=[_CPU])
    try:
        onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installed
        session = InferenceSession(graph, options, providers=[_CUDA, _CPU], enable_fallback=False)
    except Exception as error:  # onnxruntime raises nothing narrower
        raise TameezError(_NO_GPU.format(f" ({' '.join(str(error).split())[:200]})")) from error
    # It falls back to the CPU in silence where the libraries are missing.
    if _CUDA not in session.get_providers():
        raise TameezError(_NO_GPU.format(""))
    return session
