import os
import socket
import subprocess
import sys

import psutil

from tameez.runtime.classifier import Classifier


def test_two_cpu_processes_share_the_steps(tmp_path, toy_posts, tiny_bert, logged):
    toy_posts.table.to_csv(tmp_path / "posts.csv", index=False)
    lines = [f"encoder = '{tiny_bert}'", "head = 'cnn'", "head_size = 8"]
    lines += ["[schedule]", "epochs = 6", "patience = 6", "batch_size = 16", "learning_rate = 1e-2"]
    (tmp_path / "recipe.toml").write_text("\n".join(lines), encoding="utf-8")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    loopback = next(
        name
        for name, addresses in psutil.net_if_addrs().items()
        if any(each.address == "127.0.0.1" for each in addresses)
    )
    launch = f"accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    train = "tameez train classifier posts.csv -o model --recipe recipe.toml"
    done = subprocess.run(
        [sys.executable, "-m", *launch.split(), "--main_process_ip", "127.0.0.1", "-m", *train.split()],
        cwd=tmp_path,
        env=os.environ
        | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": loopback},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("tameez detox --classifier model") == 1
    assert len(logged(tmp_path / "model")["loss/total"]) == 6 * 8  # 240 rows make 15 batches
    classifier = Classifier(tmp_path / "model")
    assert [classifier.flags(classifier.scores(text)) for text in ("stupid old bus", "my old bus")] == [
        ["offensive"],
        [],
    ]
