import torch

from tameez.classify.encoders import pretrained_encoder
from tameez.classify.model import ClassifierNetwork
from tameez.classify.vocabulary import extend_vocabulary


def test_hinglish_devanagari_and_emoji_become_tokens_and_known_words_stay(tiny_bert):
    encoder = pretrained_encoder(tiny_bert)
    before, bus = encoder.module.get_input_embeddings().weight.clone(), encoder.tokenizer.token_to_id("bus")
    extend_vocabulary(encoder, ["yaar किताब bus"] * 4 + ["kabhi"], 10, tiny_bert)

    assert encoder.tokenizer.encode("yaar किताब 😀 bus", add_special_tokens=False).tokens == [
        "yaar",
        "किताब",
        "😀",
        "bus",
    ]
    assert encoder.tokenizer.token_to_id("kabhi") is None  # too rare
    assert "[UNK]" not in encoder.tokenizer.encode("पुस्तकालय").tokens
    after = encoder.module.get_input_embeddings().weight
    assert (len(after), encoder.tokenizer.token_to_id("bus")) == (encoder.tokenizer.get_vocab_size(), bus)
    assert torch.equal(after[: len(before)], before)
    assert 0.5 < after[len(before) :].norm(dim=1).mean() / before.norm(dim=1).mean() < 1.5


def test_an_extended_model_is_saved_whole(untrained, tiny_bert, tmp_path):
    network = untrained(extra_words=5, extra_words_guide=tiny_bert)
    network.save(tmp_path)
    loaded = ClassifierNetwork.load(tmp_path)
    assert loaded.encode(["😀 चाय"]) == network.encode(["😀 चाय"])
    assert torch.equal(loaded.embeddings.weight, network.embeddings.weight)
