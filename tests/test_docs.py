"""The manual's links, paths and options lead somewhere, and its worked examples are true."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from tameez.cli.main import app

ROOT = Path(__file__).resolve().parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", ROOT / "tameez/bundled/README.md", *MANUAL)
}
OPTIONS_OF_OTHER_PROGRAMS = {"--multi_gpu"}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def prose(page):
    return re.sub(r"^```.*?^```", "", PAGES[page], flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def options_by_command(command, name="tameez"):
    found = {name: {option for each in command.params for option in each.opts if option.startswith("-")}}
    for word, inner in getattr(command, "commands", {}).items():
        found |= options_by_command(inner, f"{name} {word}")
    return found


OPTIONS = options_by_command(get_command(app))
ALL_OPTIONS = {"--help"}.union(*OPTIONS.values())


@each_page
def test_links_and_paths_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    for path in re.findall(r"(?<![\w/])(?:tameez|scripts|recipes|examples)/[\w/*-]+\.\w+", PAGES[page]):
        assert list(ROOT.glob(path)), path


@each_page
def test_commands_and_options_exist(page):
    for line in re.findall(r"(?:^ *|^\$ |`)(tameez [^`\n]*)", PAGES[page], re.MULTILINE):
        if f"\n{line}" in prose(page):
            continue  # a sentence that starts with our name
        words = shlex.split(line, comments=True)
        command = max((name for name in OPTIONS if words[: name.count(" ") + 1] == name.split()), key=len)
        if any(name.startswith(f"{command} ") for name in OPTIONS):  # a group, so the next word is no command
            assert all(word.startswith("-") for word in words[command.count(" ") + 1 :]), line
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= OPTIONS[command] | {"--help"}, line
    assert set(re.findall(r"`(--[\w-]+)", prose(page))) - OPTIONS_OF_OTHER_PROGRAMS <= ALL_OPTIONS


def test_every_option_is_in_the_manual():
    named = set(re.findall(r"--[\w-]+", "".join(PAGES.values())))
    assert {option for option in ALL_OPTIONS if option.startswith("--")} - named == {"--output", "--version"}


def test_the_readme_lists_every_page():
    table = PAGES[ROOT / "README.md"].split("## Docs")[1]
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in table] == []


def test_the_interactive_examples_print_what_is_shown():
    text = "\n".join(re.findall(r"^```python\n(>>>.*?)^```", "".join(PAGES.values()), re.DOTALL | re.M))
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "docs", None, 0))
    assert outcome.attempted and not outcome.failed
