"""Self-contained pages, in the one look that the report and the service share."""

import hashlib
from base64 import b64encode
from importlib.metadata import version
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tameez.dumps.writers.values import whole_characters
from tameez.pipeline.result import REASONS


def render_page(package: str, name: str, **values: Any) -> str:
    """`pages/NAME.html` of a package, with NAME.css and NAME.js inside it. Every value is escaped."""
    loader = ChoiceLoader([PackageLoader(package, "pages"), PackageLoader("tameez.review", "pages")])
    pages = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters |= {"figure": "{:,}".format, "share": _share, "short": _short}

    def source(file: str) -> str:
        return loader.get_source(pages, file)[0]

    script = source(f"{name}.js")
    page = pages.get_template(f"{name}.html").render(
        style=Markup(source("theme.css") + source(f"{name}.css")),
        script=Markup(script),
        # The browser runs this one script and no other, should a post ever get past the escaping.
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("tameez"),
        reasons=REASONS,
        **values,
    )
    return whole_characters(page)


def _short(count: int) -> str:
    """For an axis."""
    return f"{count / 1e6:g}M" if count >= 1e6 else f"{count / 1e3:g}k" if count >= 1e3 else str(count)


def _share(part: int, whole: int) -> str:
    """A few threats in a million posts must not read as 0%."""
    share = part / max(whole, 1)
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"
