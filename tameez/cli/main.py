"""The `tameez` command."""

import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tameez.cli import (
    apply,
    benchmark,
    collect,
    corpora,
    detox,
    evaluate,
    measure_memes,
    memes,
    report,
    serve,
    train,
    train_memes,
)
from tameez.cli.terminal import say
from tameez.cli.windows import expand_paths
from tameez.errors import TameezError

# What a shell reports for a program that Ctrl-C or a closed pipe ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Commands(TyperGroup):
    """Ends a command that the user or the machine stopped with one line, not a traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python's last flush must find somewhere to write.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(_PIPE_CLOSED) from None
        except KeyboardInterrupt as error:
            _report("Stopped.", error)
            raise typer.Exit(_INTERRUPTED) from None
        except TameezError as error:
            _report(f"Error: {error}", error)
            raise typer.Exit(1) from None
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            _report(f"Error: {where}{error.strerror or error}.", error)
            raise typer.Exit(1) from None


def _report(message: str, error: BaseException) -> None:
    """The library adds the next step to an error that is not its own as a note."""
    say(" ".join([message, *getattr(error, "__notes__", [])]))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tameez {version('tameez')}")
        raise typer.Exit


app = typer.Typer(cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(detox.detox)
app.command()(detox.classify)
app.command()(memes.memes)
app.command()(report.report)
app.command()(apply.apply)
app.command()(serve.serve)
train.app.command("memes")(train_memes.memes)
evaluate.app.command("memes")(measure_memes.evaluate)
benchmark.app.command("memes")(measure_memes.benchmark)
app.add_typer(collect.app, name="collect")
app.add_typer(corpora.app, name="corpora")
app.add_typer(train.app, name="train")
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(benchmark.app, name="benchmark")


@app.callback()
def _tameez(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Find abuse in English and Hinglish posts, and rewrite what can be said civilly."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    command = typer.main.get_command(app)
    if sys.platform == "win32":
        expand_paths(command)
    command.main(sys.argv[1:], prog_name="tameez")  # Given the arguments, Typer expands none of them.
