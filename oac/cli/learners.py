"""Make a learner from what a command was given."""

import inspect
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

import oac
from oac.cli.options import text_option
from oac.errors import InputError
from oac.registry import ALGORITHMS

if TYPE_CHECKING:
    from oac.learner.base import Learner

DEFAULT = "auto"

Algorithm = Annotated[str, typer.Option(metavar="NAME", help=f"One of: {', '.join(ALGORITHMS)}.")]
Settings = Annotated[
    list[str] | None,
    text_option("--set", "NAME=VALUE", "One of the algorithm's options, as in c0=0.1. Repeatable."),
]

_SET_OTHERWISE = ("budget", "seed", "classes", "schema", "embed", "oracular", "max_pending")


def parse_settings(algorithm: str, settings: list[str] | None) -> dict[str, Any]:
    """Check the algorithm and its options before any data is read."""
    parameters = inspect.signature(type(oac.make_learner(algorithm))).parameters
    known = [name for name in parameters if name not in _SET_OTHERWISE]
    options: dict[str, Any] = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        name = name.replace("-", "_")
        if not equals or name not in known:
            raise InputError(f"--set {setting}: {algorithm} takes {', '.join(known)} as NAME=VALUE")
        options[name] = value
        with suppress(ValueError):
            options[name] = json.loads(value)
    oac.make_learner(algorithm, **options)
    return options


def new_learner(algorithm: str, *, rows: int | None, **options: Any) -> "Learner":
    """The default learner spreads its budget over the `rows`, if it is told how many will come."""
    if algorithm == DEFAULT and rows:
        options.setdefault("expected_rows", rows)
    return oac.make_learner(algorithm, **options)


def check_two_classes(algorithm: str, labels: Sequence[object]) -> None:
    if algorithm != DEFAULT and len(labels) > 2:
        listed = ", ".join(f"{label!r:.40}" for label in labels[:3])
        raise InputError(
            f"{algorithm} learns two classes, and here are {listed}: use --algorithm auto"
        )
