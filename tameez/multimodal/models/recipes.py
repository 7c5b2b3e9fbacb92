"""How each family of models is built and trained."""

from typing import Annotated, Literal

import msgspec

from tameez.training.recipes import Count, Schedule, Settings, Weight

VGG_16 = "timm/vgg16.tv_in1k"
Whole = Annotated[int, msgspec.Meta(ge=0)]
Dropout = Annotated[float, msgspec.Meta(ge=0, lt=1)]
Window = Annotated[int, msgspec.Meta(ge=8, le=508)]


class MemeRecipe(Settings, frozen=True, kw_only=True, tag_field="family"):
    """What the families share."""

    inputs: Literal["both", "text", "image"] = "both"
    window: Window = 64
    image_encoder: str = VGG_16
    image_weights: str = ""  # a safetensors file, in place of the download
    random_crops: Whole = 0  # of each training image; each epoch takes the next
    unfreeze_at: Whole | None = None  # after this many epochs, the tops of the encoders learn too
    encoder_rate: Weight = 0.03  # at this share of the schedule's rate
    balance_classes: bool | None = False  # weigh a meme by its class's rarity; None: with over two classes
    schedule: Schedule = Schedule()

    def __post_init__(self) -> None:
        if self.schedule.epochs is None:
            raise ValueError("a model of memes needs a number of epochs in its schedule")
        if self.unfreeze_at is not None and self.unfreeze_at >= self.schedule.epochs:
            raise ValueError(
                f"unfreezing after {self.unfreeze_at} epochs leaves none of the {self.schedule.epochs} "
                "to fine-tune in, so give more epochs"
            )


class CapsuleRecipe(MemeRecipe, frozen=True, kw_only=True, tag="capsule"):
    start_from: str = "bundled"  # a trained text classifier with a capsule head
    text_encoder: str = ""  # in its place: a BERT-family model, under a new head
    tuned_text_layers: Count = 2
    image_capsules: Count = 16
    image_dropout: Dropout = 0.5
    encoder_rate: Weight = 0.1
    balance_classes: bool | None = None  # with two, it lowered both figures on Harm-C's dev split
    schedule: Schedule = Schedule(epochs=8)


class OriolRecipe(MemeRecipe, frozen=True, kw_only=True, tag="oriol"):
    text_encoder: str = "google-bert/bert-base-multilingual-cased"
    tuned_text_layers: Count = 12
    window: Window = 48  # 50 with [CLS] and [SEP]
    hidden_size: Count = 50
    dropout: tuple[Dropout, Dropout] = (0.2, 0.0)  # after each hidden layer
    keywords: tuple[str, ...] = ()
    matching_epochs: Whole = 0  # of image-text matching, before the others
    schedule: Schedule = Schedule(epochs=30, patience=10, batch_size=30)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.matching_epochs and self.inputs != "both":
            raise ValueError("image-text matching needs both inputs")
        if self.keywords and self.inputs == "image":
            raise ValueError("keywords need the text among the inputs")


class ConstantinRecipe(MemeRecipe, frozen=True, kw_only=True, tag="constantin"):
    image_encoder: str = "timm/resnet18.a1_in1k"
    word_vectors: str = ""  # a text file of word2vec's or GloVe's; without it, word2vec learns the corpus
    dense_layers: Count = 5
    dense_size: Count = 256
    schedule: Schedule = Schedule(epochs=50, patience=10, batch_size=16)


FAMILIES: dict[str, type[MemeRecipe]] = {
    "capsule": CapsuleRecipe,
    "oriol": OriolRecipe,
    "constantin": ConstantinRecipe,
}
