import os
import socket
import subprocess
import sys

import psutil

from tameez import Detoxifier
from tameez.runtime.classifier import Classifier


def on_two_processes(train, folder):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    loopback = next(
        name
        for name, addresses in psutil.net_if_addrs().items()
        if any(each.address == "127.0.0.1" for each in addresses)
    )
    launch = f"accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    done = subprocess.run(
        [sys.executable, "-m", *launch.split(), "--main_process_ip", "127.0.0.1", "-m", *train.split()],
        cwd=folder,
        env=os.environ
        | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": loopback},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_two_cpu_processes_share_the_steps(tmp_path, toy_posts, tiny_bert, logged):
    toy_posts.table.to_csv(tmp_path / "posts.csv", index=False)
    lines = [f"encoder = '{tiny_bert}'", "head = 'cnn'", "head_size = 8"]
    lines += ["[schedule]", "epochs = 6", "patience = 6", "batch_size = 16", "learning_rate = 1e-2"]
    (tmp_path / "recipe.toml").write_text("\n".join(lines), encoding="utf-8")
    messages = on_two_processes("tameez train classifier posts.csv -o model --recipe recipe.toml", tmp_path)
    assert messages.count("tameez detox --classifier model") == 1
    assert len(logged(tmp_path / "model")["loss/total"]) == 6 * 8  # 240 rows make 15 batches
    classifier = Classifier(tmp_path / "model")
    assert [classifier.flags(classifier.scores(text)) for text in ("stupid old bus", "my old bus")] == [
        ["offensive"],
        [],
    ]


def test_two_processes_train_a_normalizer_though_one_has_pairs_while_the_other_has_posts(
    tmp_path, toy_posts, toy_pairs, tiny_classifier, logged
):
    toy_posts.table.to_csv(tmp_path / "posts.csv", index=False)
    toy_pairs.table.to_csv(tmp_path / "pairs.csv", index=False)
    script = f"""
from tameez import Architecture, NormalizerRecipe, Schedule, load_pairs, load_posts, train_normalizer
shape = Architecture(embedding_size=16, hidden_size=8)
recipe = NormalizerRecipe(architecture=shape, cycle_share=0.5, schedule=Schedule(epochs=2))
data = dict(pairs=load_pairs("pairs.csv"), posts=load_posts("posts.csv"))
train_normalizer("model", recipe, classifier={str(tiny_classifier)!r}, **data)
"""
    (tmp_path / "mixed.py").write_text(script, encoding="utf-8")
    on_two_processes("mixed", tmp_path)
    assert {"loss/pairs", "loss/transferred"} <= logged(tmp_path / "model").keys()
    assert Detoxifier(tiny_classifier, tmp_path / "model").detox("my old bus").status == "clean"
