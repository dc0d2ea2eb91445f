"""The `unwalk` command: parsing and printing, with no logic of its own.

A command is a function of the same name in a module of the same name. It returns False when the answer is no.
Its module imports the rest of the product only inside functions, so that `--help` loads no numba.
"""

import atexit
import dataclasses
import gc
import importlib
import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NoReturn

import typer

from pathing.cli.exits import NO, YES, reported, require_room_for_libraries, survive_closed_streams
from pathing.cli.options import RightHandedFlag
from pathing.cli.output import warnings_to_stderr

COMMANDS = ("view", "path", "scan", "compare", "simulate", "explain", "check", "diff", "convert")


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command line, and exit with 0 for yes, 1 for no, 2 for bad input and 3 if it could not finish."""
    if arguments is None:
        # The process is ours, and importing numba makes many objects that never die. Looking through them for garbage,
        # again and again and once more on exit, would take a quarter of a short command's time.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        survive_closed_streams()
        require_room_for_libraries()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    commands = arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS
    try:
        build_app(commands)(arguments, prog_name="unwalk")
    except (Exception, KeyboardInterrupt) as error:
        sys.exit(reported(error))
    sys.exit(YES)


def build_app(commands: Sequence[str]) -> Any:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    settings: dict[str, Any] = {"help_option_names": ["-h", "--help"]}
    app.callback(context_settings=settings)(_unwalk)
    for name in commands:
        app.command(name)(_command(getattr(importlib.import_module(f"pathing.cli.{name}"), name)))
    group: Any = typer.main.get_command(app)
    for command in (group, *group.commands.values()):
        for parameter in command.get_params(command.context_class(command, **settings)):
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""  # Or help would show "<bool>", as if a switch took a value.
    return group


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"unwalk {version('unwalk')}")
        raise typer.Exit


def _unwalk(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """See and test where a character can walk in a 3D level. Start with: unwalk view"""


def _command(function: Callable[..., bool | None]) -> Callable[..., None]:
    """Fit a command to typer. A parameter whose type is a dataclass stands for that dataclass's fields.

    Every command takes `--right-handed`, which holds for all that it reads from flags, prints and saves.
    """
    own = inspect.signature(function).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if dataclasses.is_dataclass(p.annotation)}
    parameters = [parameter for name, parameter in own.items() if name not in groups]
    parameters += [field for group in groups.values() for field in inspect.signature(group).parameters.values()]
    parameters.append(
        inspect.Parameter("right_handed", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=RightHandedFlag)
    )

    def run(right_handed: bool, **given: Any) -> None:
        from scene.support.axes import showing

        try:
            for name, group in groups.items():
                given[name] = group(**{field.name: given.pop(field.name) for field in dataclasses.fields(group)})
            with warnings_to_stderr(), showing(right_handed=right_handed):
                answer = function(**given)
        except (Exception, KeyboardInterrupt) as error:  # Here, since typer would end some of them with status 1.
            raise typer.Exit(reported(error)) from None
        raise typer.Exit(NO if answer is False else YES)

    run.__doc__ = function.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])  # type: ignore[attr-defined]
    return run
