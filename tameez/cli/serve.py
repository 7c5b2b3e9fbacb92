"""`tameez serve`."""

import os
from typing import Annotated, Any

import typer

from tameez.cli.model_options import (
    ChatModel,
    ChatUrl,
    Classifier,
    Device,
    Fast,
    Mask,
    ModelChoice,
    NoFirstStage,
    Normalizer,
    Terms,
    Threshold,
)
from tameez.cli.terminal import say, warn
from tameez.errors import TameezError, needs_extra
from tameez.serve.settings import Settings

_KEY_VARIABLE = "TAMEEZ_API_KEY"


def _limit(help: str) -> Any:
    return typer.Option(min=1, metavar="N", help=help, rich_help_panel="Limits")


def serve(
    host: Annotated[
        str, typer.Option("--host", metavar="HOST", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8000,
    api_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", help=f"Require this key. {_KEY_VARIABLE} keeps it off the command line."),
    ] = None,
    max_bytes: Annotated[int, _limit("In one request's body.")] = Settings.max_bytes,
    max_texts: Annotated[int, _limit("In one request.")] = Settings.max_texts,
    max_queue: Annotated[int, _limit("Posts in hand, past which a request gets 503.")] = Settings.max_queue,
    threads: Annotated[int, _limit("Posts worked on at once.")] = Settings.threads,
    classifier: Classifier = None,
    normalizer: Normalizer = None,
    threshold: Threshold = None,
    terms: Terms = None,
    mask: Mask = False,
    chat_url: ChatUrl = None,
    chat_model: ChatModel = None,
    fast: Fast = False,
    no_first_stage: NoFirstStage = False,
    device: Device = "cpu",
) -> None:
    """Detoxify and score posts over HTTP, also in the format of the Perspective API."""
    key = os.environ.get(_KEY_VARIABLE) if api_key is None else api_key
    # An unset shell variable gives an empty key, which must not open the server to all.
    if key is not None and not (key and key.isascii() and key.isprintable() and " " not in key):
        raise TameezError(
            "The API key is empty, or has spaces or letters that a header cannot carry. "
            f"Give ASCII letters, digits and signs; or, for no key, leave out --api-key and {_KEY_VARIABLE}."
        )
    settings = Settings(
        api_key=key, max_bytes=max_bytes, max_texts=max_texts, max_queue=max_queue, threads=threads
    )
    with needs_extra("serve"):
        from tameez.serve.app import create_app
        from tameez.serve.server import is_loopback, listen, server_of, tune_process, url_of

    detoxifier = ModelChoice(
        classifier, normalizer, threshold, terms, no_first_stage, device, mask, chat_url, chat_model, fast
    ).detoxifier()
    server = server_of(create_app(detoxifier, settings, say))
    with listen(host, port) as listener:
        if key is None and not is_loopback(listener):
            warn(
                f"Anyone who can reach this machine can use the server. Set {_KEY_VARIABLE} to require a key."
            )
        say(f"Serving at {url_of(listener)} until Ctrl-C.")
        tune_process()
        server.run([listener])
