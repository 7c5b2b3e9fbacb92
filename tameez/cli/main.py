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
_TEXT_COLUMN = "--text-column"


class _Commands(TyperGroup):
    """Ends a command that the user or the machine stopped with one line, not a traceback."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        _refuse_second_text_column(self, args)
        return super().resolve_command(ctx, args)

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


def _refuse_second_text_column(command: Any, words: list[str]) -> None:
    """Where a command takes one, the parser would keep the last and drop the others in silence."""
    for word in words:
        command = getattr(command, "commands", {}).get(word, command)
    takes_one = any(_TEXT_COLUMN in each.opts and not each.multiple for each in command.params)
    if takes_one and sum(word.partition("=")[0] == _TEXT_COLUMN for word in words) > 1:
        raise TameezError(f"This command takes one {_TEXT_COLUMN}. Run it once for each column.")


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
