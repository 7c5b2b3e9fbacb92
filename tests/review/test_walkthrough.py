"""docs/review.md is run as it is written, and its table of decisions is typed into the sheets."""

import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/review.md").read_text(encoding="utf-8")


def without_rows(output):
    """A post's row on a sheet depends on the model's scores."""
    return re.sub(r"\.xlsx:\d+", ".xlsx", output).split()


def test_the_whole_job_runs_as_the_page_shows(tameez, fill):
    shutil.copytree(ROOT / "examples", "examples")
    decisions = re.findall(r"^\| (\d+) \|.*?\|(.*?)\|(.*?)\|$", PAGE, re.MULTILINE)
    sessions = "".join(re.findall(r"^```console\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
    commands = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", sessions, re.MULTILINE)
    assert [line.split()[1] for line, _ in commands[:4]] == ["detox", "report", "apply", "apply"]

    for line, shown in commands:
        program, *arguments = shlex.split(line)
        if program == "cat":
            assert Path(arguments[0]).read_text(encoding="utf-8-sig") == shown
            continue
        done = tameez(*arguments)
        assert done.exit_code == 0, done.stderr
        assert not shown or without_rows(done.stderr) == without_rows(shown)
        for number in (1, 2) if arguments[0] == "report" else ():
            cells = {row[0]: row[number].strip().partition(": ") for row in decisions}
            typed = {
                post: {"decision": cell[0].strip("`"), "rewrite": cell[2]} for post, cell in cells.items()
            }
            fill(f"report.review-{number}.xlsx", typed, by="tameez_id")

    [code] = re.findall(r"^```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    exec(code, names := {})
    assert len(names["applied"].conflicts) == 1
