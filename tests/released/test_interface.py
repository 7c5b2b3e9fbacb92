"""interface.txt lists what is public. A released line may gain an option, and is never taken out."""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import get_args

import typer

import tameez
from tameez.batch.summary import Summary
from tameez.benchmark.budget import Budget
from tameez.benchmark.evaluation import Evaluation
from tameez.benchmark.memes.rows import MemeBudget
from tameez.cli.main import app
from tameez.corpora.datasets import Labelled, Pairs
from tameez.corpora.memes.dataset import Memes
from tameez.pipeline.result import REASONS, Status
from tameez.serve.app import create_app
from tameez.serve.settings import Settings

HERE = Path(__file__).parent
NAMES = {name: getattr(tameez, name) for name in ["TameezError", *tameez._HOMES]}
RETURNED = {kind.__name__: kind for kind in (Summary, Labelled, Pairs, Memes, Evaluation)}
# Other packages of tameez call these, so they have no underscore. docs/api.md leaves them out.
INNER = {
    "Options": "rewrites settings",
    "Span": "overlaps",
    "ChatRewriter": "url model timeout name propose",
    "Summary": "add merge save load differences",
    "Schedule": "fitted",
    "LossWeights": "any_on_posts",
    "Labelled": "training_rows digest check_trainable",
    "Pairs": "training_rows digest check_trainable as_posts",
    "Memes": "training_rows digest check_trainable without gold class_counts",
    "Evaluation": "worst",
}


def arguments(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(bare))


def python_lines():
    instances = {"Detoxifier": tameez.Detoxifier(), "MemeJudge": tameez.MemeJudge(), "Ocr": tameez.Ocr()}
    for name, value in (NAMES | RETURNED).items():
        if hasattr(value, "__struct_fields__"):
            yield f"{name}(keywords)"
        elif name not in (*RETURNED, "TameezError"):
            yield f"{name}{arguments(value)}"
        if not inspect.isclass(value):
            continue
        fields = (
            [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        )
        members = {*dir(instances.get(name, value)), *fields} - {
            *dir(Exception),
            *INNER.get(name, "").split(),
        }
        for member in members:
            if not member.startswith("_"):
                method = getattr(value, member, None)
                yield f"{name}.{member}{arguments(method) if inspect.isfunction(method) else ''}"


def value_lines():
    for kind in (Budget, MemeBudget):
        yield from (f"key of {kind.__name__}: {key}" for key in kind.__struct_fields__)
    yield from (f"value of status: {status}" for status in get_args(Status))
    yield from (f"value of reason: {reason}" for reason in REASONS)


def command_lines(command, path):
    yield path
    for each in command.params:
        is_option = each.param_type_name == "option"
        words = sorted(each.opts) if is_option else ["ARGUMENT"]
        if is_option and not each.is_flag:
            annotation = inspect.signature(command.callback).parameters[each.name].annotation
            choices = re.search(r"Literal\[(.*?)\]", str(annotation))
            words.append("|".join(sorted(re.findall(r"\w+", choices[1]))) if choices else "VALUE")
        words += ["..."] * (each.multiple or each.nargs == -1) + ["(required)"] * each.required
        yield " ".join([path, *words])
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from command_lines(subcommand, f"{path} {name}")


def route_lines():
    service = create_app(tameez.Detoxifier(), Settings(), print)
    # The routes that OpenAPI leaves out stand directly on the app.
    direct = {route.path: route.methods for route in service.routes if hasattr(route, "methods")}
    for path, methods in (direct | service.openapi()["paths"]).items():
        yield from (f"{method.upper()} {path}" for method in methods if method != "HEAD")


def interface():
    commands = command_lines(typer.main.get_command(app), "tameez")
    return [*sorted(python_lines()), *sorted(value_lines()), *sorted(commands), *sorted(route_lines())]


def pinned():
    return (HERE / "interface.txt").read_text(encoding="utf-8").splitlines()


def test_nothing_public_is_lost_or_added_unawares():
    now, released = set(interface()), set(pinned())
    assert sorted(released - now) == [], "Users' programs rely on these. Bring them back."
    assert sorted(now - released) == [], "Make these private, or add them to interface.txt for good."


def test_the_manual_gives_every_name_with_its_arguments_and_every_command_and_route():
    page = (HERE.parents[1] / "docs" / "api.md").read_text(encoding="utf-8").replace('"', "'")
    by_field = (
        "Result(",
        "Edit(",
        "Span(",
        "Options(",
        "Result.",
        "Options.",
        "Summary.",
    )  # on the pages that it links
    wanted = set()
    for line in pinned():
        name = re.split(r"[.(]", line)[0]
        if line.startswith("tameez"):
            wanted.add(re.match(r"tameez( [a-z]+)*", line)[0])
        elif line.startswith(by_field) or hasattr(NAMES.get(name), "__struct_fields__"):
            wanted.add(f"`{name}`")
        elif line.startswith("benchmark_"):  # their options are the commands'
            wanted.add(line.partition("*")[0])
        elif not line.startswith(("key of", "value of")):
            wanted.add(re.sub(r"^\w+\.", ".", line).replace("<built-in function warn>", "warnings.warn"))
    assert sorted(each for each in wanted if each not in page) == []


def test_the_package_lists_only_names_that_need_no_extra():
    assert [name for name in dir(tameez) if not name.startswith("__")] == sorted(tameez.__all__)
    assert "Detoxifier" in tameez.__all__ and "train_classifier" not in tameez.__all__
