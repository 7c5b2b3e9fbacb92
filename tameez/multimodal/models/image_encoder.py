"""A timm model, split into a frozen base and top layers that can be fine-tuned."""

from pathlib import Path
from typing import Any, cast

import timm
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.functional import linear

from tameez.errors import TameezError
from tameez.multimodal.config import ImageInput


class ImageEncoder(nn.Module):
    """The top is VGG's two dense layers, or a ResNet's last block. Other models have none."""

    def __init__(self, name: str, weights: str = "") -> None:
        super().__init__()
        self.model = _pretrained(name, weights_file(name, weights))
        self.last_block: nn.Module = nn.Identity()
        if isinstance(self.model, timm.models.ResNet):
            self.last_block = cast(nn.Sequential, self.model.layer4).pop(-1)
        about = self.model.pretrained_cfg
        self.input = ImageInput(
            encoder=name, size=about["input_size"][-1], mean=about["mean"], deviation=about["std"]
        )
        self.size: int = self.model.head_hidden_size

    def top_layers(self) -> nn.Module:
        return self.model.pre_logits if isinstance(self.model, timm.models.VGG) else self.last_block

    def base(self, pixels: Tensor) -> Tensor:
        """(batch, 3, side, side) -> feature maps."""
        return self.model.forward_features(pixels)

    def top(self, maps: Tensor) -> Tensor:
        """Feature maps -> (batch, size)."""
        if not isinstance(self.model, timm.models.VGG):
            return self.model.forward_head(self.last_block(maps), pre_logits=True)
        # timm runs these dense layers as convolutions, which on a CPU takes as long as the whole base.
        features, dense = maps.flatten(1), self.model.pre_logits
        for layer in cast(list[nn.Conv2d], [dense.fc1, dense.fc2]):
            features = linear(features, layer.weight.flatten(1), layer.bias).relu()
        return features


def weights_file(name: str, weights: str = "") -> Path:
    """The user's file, or the download. Only safetensors are read, and nothing stands in for them."""
    try:
        about: Any = timm.models.get_pretrained_cfg(name.removeprefix("timm/"), allow_unregistered=False)
    except RuntimeError as error:
        raise TameezError(
            f"timm has no model {name!r}. Give a name such as timm/resnet50.a1_in1k."
        ) from error
    if weights:
        if not Path(weights).is_file() or Path(weights).suffix != ".safetensors":
            raise TameezError(f"{weights} is not a .safetensors file. Give the weights of {name} as one.")
        return Path(weights)
    try:
        return Path(hf_hub_download(about.hf_hub_id or name, "model.safetensors"))
    except Exception as error:  # the hub's client raises its own errors, and those of its HTTP library
        raise TameezError(
            f"Cannot get the weights of {name}: {str(error).strip().partition('.')[0][:200]}. "
            "Check the network, give their file with --image-weights, or name another image encoder."
        ) from error


def _pretrained(name: str, file: Path) -> Any:
    try:
        # With its classifier, since timm would otherwise let missing weights stay random.
        model: Any = timm.create_model(
            name.removeprefix("timm/"),
            pretrained=True,
            pretrained_cfg_overlay={"file": str(file), "custom_load": False},
        )
    except (RuntimeError, SafetensorError, OSError, KeyError) as error:
        raise TameezError(
            f"{file} does not hold the weights of {name} ({' '.join(str(error).split())[:200]}). "
            "Give that model's whole file, or name the file's own model as the image encoder."
        ) from error
    model.reset_classifier(0)
    return model
