"""A toy language, and tiny models of it. Libraries load only when a fixture needs them."""

import os
import random
import signal

import pytest

# The tests run side by side, and tiny models gain nothing from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")

RUDE_WORDS = ["stupid", "idiot", "moron"]
_WORDS = """
    the a this that my your our plan bus train match film song road rain tea book shop phone team city river
    is was looks seems late early long short new old good slow quick here there today again still very and
"""
WORDS = _WORDS.split()
UNSEEN_WORDS = ["zebra", "violin"]  # in the vocabulary, and in no training text


@pytest.fixture(scope="session", autouse=True)
def _heed_ctrl_c():
    """A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _sentences(count, seed):
    """Pairs of a civil sentence and the same with one rude word put in."""
    chance = random.Random(seed)
    for _ in range(count):
        words = chance.sample(WORDS, chance.randint(3, 7))
        at = chance.randrange(len(words))
        yield " ".join([*words[:at], chance.choice(RUDE_WORDS), *words[at:]]), " ".join(words)


def _table(rows, columns):
    import pandas as pd

    splits = [{0: "dev", 1: "test"}.get(at // 2 % 8, "train") for at in range(len(rows))]
    return pd.DataFrame(rows, columns=columns).assign(corpus="toy", split=splits)


@pytest.fixture(scope="session")
def toy_posts():
    from tameez.corpora.datasets import Labelled

    rows = [row for rude, civil in _sentences(160, seed=1) for row in ((rude, 1.0), (civil, 0.0))]
    return Labelled(_table(rows, ["text", "offensive"]), ("offensive",))


@pytest.fixture(scope="session")
def toy_pairs():
    from tameez.corpora.datasets import Pairs

    return Pairs(_table(list(_sentences(256, seed=2)), ["text", "civil"]))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """Save a random Hugging Face encoder with a small WordPiece vocabulary, and give its folder."""
    import torch
    import transformers

    letters = "abcdefghijklmnopqrstuvwxyz"
    tokens = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *WORDS,
        *RUDE_WORDS,
        *UNSEEN_WORDS,
        *letters,
        *".,!?",
    ]
    tokens += [f"##{letter}" for letter in letters]
    vocabulary = {token: at for at, token in enumerate(dict.fromkeys(tokens))}

    def save(model_type, **shape):
        folder = tmp_path_factory.mktemp(model_type)
        torch.manual_seed(0)
        shape = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2} | shape
        config = transformers.AutoConfig.for_model(
            model_type, vocab_size=len(vocabulary), max_position_embeddings=64, pad_token_id=0, **shape
        )
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
        return str(folder)

    return save


@pytest.fixture(scope="session")
def tiny_bert(tiny_encoder):
    return tiny_encoder("bert", intermediate_size=64)


@pytest.fixture(scope="session")
def classifier_recipe(tiny_bert):
    """Make a quick recipe, changed by keywords; a section's are given as a dict."""
    from tameez.classify.recipe import ClassifierRecipe
    from tameez.training.recipes import Schedule, checked

    schedule = Schedule(epochs=4, batch_size=16, learning_rate=1e-2, precision="float32")
    recipe = ClassifierRecipe(encoder=tiny_bert, head_size=8, window=24, schedule=schedule)
    return lambda **changes: checked(recipe, changes)


@pytest.fixture(scope="session")
def normalizer_recipe():
    """As `classifier_recipe`."""
    from tameez.normalize.recipe import NormalizerRecipe
    from tameez.runtime.config import Architecture
    from tameez.training.recipes import Schedule, checked

    recipe = NormalizerRecipe(
        architecture=Architecture(embedding_size=32, hidden_size=24, dropout=0.1),
        schedule=Schedule(epochs=10, patience=10, batch_size=16, learning_rate=1.5e-2, precision="float32"),
    )
    return lambda **changes: checked(recipe, changes)


@pytest.fixture(scope="session")
def tiny_classifier(tmp_path_factory, classifier_recipe, toy_posts):
    """The folder of a BERT-Capsule that flags the toy language's rude words as `offensive`."""
    from tameez.classify.training import train_classifier

    folder = tmp_path_factory.mktemp("classifier")
    train_classifier(folder, classifier_recipe(), posts=toy_posts)
    return folder


@pytest.fixture(scope="session")
def tiny_normalizer(tmp_path_factory, normalizer_recipe, toy_pairs, tiny_classifier):
    """The folder of a normalizer that takes those words out."""
    from tameez.normalize.training import train_normalizer

    folder = tmp_path_factory.mktemp("normalizer")
    train_normalizer(folder, normalizer_recipe(), pairs=toy_pairs, classifier=tiny_classifier)
    return folder


@pytest.fixture(scope="session")
def logged():
    """Read a run's TensorBoard logs as {name: {step: value}}."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    def read(folder):
        # TensorBoard reads files by name, and within one second "….10" comes before "….9".
        for at, file in enumerate(
            sorted((folder / "logs").iterdir(), key=lambda file: file.stat().st_mtime_ns)
        ):
            file.rename(file.with_name(f"events.out.tfevents.{at:04}"))
        events = EventAccumulator(str(folder / "logs")).Reload()
        return {
            name: {each.step: each.value for each in events.Scalars(name)}
            for name in events.Tags()["scalars"]
        }

    return read


@pytest.fixture(scope="module")
def chromium():
    import shutil

    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    """A tab that fails its test on a script's error, a dialog, or a request to another host."""
    page, faults = chromium.new_page(), []

    def guard(route):
        if route.request.url.startswith(("file:", "http://127.0.0.1:")):
            return route.continue_()
        faults.append(route.request.url)
        return route.abort()

    page.route("**/*", guard)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page
    page.close()
    assert faults == []
