"""Draw the README's picture from a real run. It needs the `dev` extra, Chromium and the Noto fonts.

python -m scripts.draw_terminal
"""

import io
import os
import shutil
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from PIL import Image, PngImagePlugin
from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from tameez.cli.main import app

ROOT = Path(__file__).parents[1]
COMMAND = "tameez detox examples/posts.csv"
COLOURS = ["0d1117", "ff7b72", "56d364", "e3b341", "79c0ff", "d2a8ff", "56d4dd", "e6edf3"]  # ANSI's eight
PAGE = """<body style="background: {background}; color: {foreground}">
<pre style="padding: 18px 22px; width: max-content;
font: 14px/20px 'DejaVu Sans Mono', 'Noto Sans Devanagari', monospace">{code}</pre>"""


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


def screen() -> Text:
    os.environ.pop("NO_COLOR", None)
    os.environ["TERM"] = "xterm"
    with chdir(ROOT), redirect_stdout(Terminal()) as terminal, redirect_stderr(io.StringIO()) as messages:
        app(COMMAND.split()[1:], standalone_mode=False)
    return Text.from_ansi(f"$ {COMMAND}\n{terminal.getvalue()}{messages.getvalue()}".rstrip())


def drawn(text: Text) -> Image.Image:
    console = Console(file=io.StringIO(), record=True, soft_wrap=True)
    console.print(text, end="")
    colours = [(red, green, blue) for red, green, blue in map(bytes.fromhex, COLOURS)]
    theme = TerminalTheme(colours[0], colours[-1], colours)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(device_scale_factor=2)
        page.set_content(console.export_html(theme=theme, code_format=PAGE, inline_styles=True))
        return Image.open(io.BytesIO(page.locator("pre").screenshot()))


if __name__ == "__main__":
    shown = screen()
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("Description", shown.plain)  # so that a test can tell when the picture is out of date
    drawn(shown).save(ROOT / "docs/terminal.png", pnginfo=notes, optimize=True)
