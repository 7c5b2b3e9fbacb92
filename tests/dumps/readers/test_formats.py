import gzip
import re
from pathlib import Path

from tameez.dumps.readers import formats, recognise


def test_the_manuals_example_adds_a_format(read, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/inputs.md").read_text(encoding="utf-8")
    reader, entry = re.search(r"```python\n(.*?)```.*?add `(.*?)`", page, re.DOTALL).groups()
    exec(f"{reader}\nadded = {entry}", names := {"Format": formats.Format})
    monkeypatch.setattr(recognise, "FORMATS", [*formats.FORMATS[:-1], names["added"], formats.FORMATS[-1]])
    result = read(gzip.compress("<asha> नमस्ते\r\n* ravi left\r\n".encode("utf-16")), "log.irc.gz")
    assert (result.texts, result.broken) == (["नमस्ते", None], ["log.irc.gz:2"])
    assert result.posts[0].fields == {"sender": "asha"}
