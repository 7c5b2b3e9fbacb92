import pytest

from tameez.errors import TameezError
from tameez.runtime.folder import BUNDLED
from tameez.training.folders import CHECKPOINT, UNFINISHED, check_output, model_path


@pytest.mark.parametrize(
    ("files", "is_allowed"),
    [
        ([".DS_Store"], True),
        (["logs/events.out.tfevents.1", UNFINISHED], True),
        ([CHECKPOINT, "config.json", "notes.txt"], True),
        (["notes.txt"], False),
        (["logs/server.log"], False),
        (["config.json", "weights.safetensors"], False),
    ],
)
def test_a_run_writes_only_where_nothing_else_is(tmp_path, files, is_allowed):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    if is_allowed:
        check_output(tmp_path)
    else:
        with pytest.raises(TameezError, match="no run to resume"):
            check_output(tmp_path)


def test_a_file_and_the_bundled_models_are_refused(tmp_path):
    (tmp_path / "model").touch()
    with pytest.raises(TameezError, match="is a file"):
        check_output(tmp_path / "model")
    for folder in (model_path("bundled", "classifier"), BUNDLED / "new"):
        with pytest.raises(TameezError, match="bundled models"):
            check_output(folder)
