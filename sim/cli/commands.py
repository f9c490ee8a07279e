"""The commands. Each imports the simulator only when it runs, so that help is instant."""

import inspect
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Context, Exit, Option, Typer

import sim
from sim.api.commands import QUESTIONS, refuse_unless_new
from sim.errors import InputError
from sim.render.escaping import printable

from .options import Engines, Formats, Out, Plugins, Scheduler, Seed, Set, Trials, Workers, flags_of
from .output import print_file
from .startup import lasting_objects, put_off_unused_numpy

if TYPE_CHECKING:
    from .invocation import Invocation

app = Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


def _invocation(context: Context) -> "Invocation":
    return _invocation_class()(context.params)


@cache
def _invocation_class() -> type["Invocation"]:
    """Imports the simulator."""
    with lasting_objects():
        put_off_unused_numpy()
        from .invocation import Invocation
    return Invocation


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"woundlab {version('woundlab')}")
        raise Exit


@app.callback()
def woundlab(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """If I change this rule, who dies, and how long are the rest out of play?

    To begin: sim app. Or in the terminal: sim run duel, then sim new duel --out my.toml
    """


@app.command("app")
def in_a_browser(
    context: Context,
    study: Annotated[str | None, Argument(metavar="[STUDY]", help="A study to open, or a built-in example.")] = None,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="Where to listen. 0 takes any free port.")] = 8642,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    plugin: Plugins = None,
) -> None:
    """Open Woundlab in a browser. The page is served to this computer alone."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError('the page needs the extra app: run pip install ".[app]" in the Woundlab folder')
    _invocation(context)  # which loads the plugins
    from sim.app import serve

    serve(study, port, opens_browser=not no_browser)


# fmt: off
@app.command()
def report(
    context: Context,
    studies: Annotated[list[str] | None, Argument(metavar="[STUDY]...", help="Your own studies.")] = None,
    ruleset: Annotated[str | None, Option(metavar="FILE", help="House rules to set beside what they extend.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")] = Path("reports"),
    title: Annotated[str | None, Option(metavar="TEXT", help="In place of the study's own title.")] = None,
    format: Annotated[
        Literal["html", "markdown"], Option(case_sensitive=False, help="A web page, or a post.")
    ] = "html",
    quick: Annotated[bool, Option("--quick", help="Fewer trials, for a first look.")] = False,
    set: Set = None, trials: Trials = None, seed: Seed = None,
    workers: Workers = None, scheduler: Scheduler = None, engine: Engines = "auto", plugin: Plugins = None,
) -> None:
    """Write a report: a web page, or a Markdown post with its pictures."""
    with _invocation(context).options() as options:
        page = sim.report(
            *studies or (), ruleset=ruleset, out=out, title=title, format=format, quick=quick,
            plugins=plugin or (), **options,
        )
    print(printable(f"Wrote {page}"))
# fmt: on


def add_question(question: Callable[..., Any]) -> None:
    """Make a command of a question's function."""

    def command(context: Context, **flags: Any) -> int:
        return _invocation(context).ask(question)

    context = inspect.signature(command).parameters["context"]
    command.__signature__ = inspect.Signature([context, *flags_of(question)])  # type: ignore[attr-defined]
    first_paragraph, _, _ = (inspect.getdoc(question) or "").partition("\n\n")
    app.command(question.__name__, help=first_paragraph)(command)


for _question in QUESTIONS:
    add_question(_question)


@app.command()
def rules(
    context: Context,
    ruleset: Annotated[str | None, Argument(help="A ruleset's name or file.")] = None,
    format: Formats = None,
    out: Out = None,
    plugin: Plugins = None,
) -> None:
    """Show a ruleset's settings, keys, rules and catalogue."""
    call = _invocation(context)
    call.refuse_bad_out()
    call.deliver(sim.rules(ruleset))


@app.command()
def conform(
    context: Context,
    ruleset: Annotated[str, Argument(help="A ruleset's name or file.")],
    figure: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="A key for every figure.")] = None,
    harm: Annotated[list[str] | None, Option(metavar="PATH=VALUE", help="The injury case, as attack=3d6.")] = None,
    plugin: Plugins = None,
) -> None:
    """Test a ruleset: play every scenario on every engine.

    Exits 0 if they agree, and 2 at the first mistake.
    """
    call = _invocation(context)
    for line in str(sim.conform(ruleset, call.assignments(figure), **call.assignments(harm))).splitlines():
        print(printable(line))


@app.command()
def new(
    example: Annotated[str | None, Argument(help="A built-in study, by default duel. --list names them.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the study to this new file.")] = None,
    listing: Annotated[bool, Option("--list", help="Name the built-in studies.")] = False,
    plugin: Annotated[Path | None, Option(metavar="FILE.py", help="Write a new plugin, and a study of it.")] = None,
    extends: Annotated[str | None, Option(metavar="RULESET", help="Start that plugin from built-in rules.")] = None,
) -> None:
    """Give a commented study, or a working plugin, to start from."""
    if listing:
        for name in sim.examples():
            print(f"{name:22}{sim.load(name).title}")
    elif plugin:
        if example:
            raise InputError(f"--plugin writes a study of its own; leave out {example}")
        _new_plugin(plugin, out, extends)
    elif extends:
        raise InputError("--extends starts a plugin; name its file, as in --plugin mine.py")
    elif out is None:
        print_file([sim.example(example or "duel")])
    else:
        _write_new(out, sim.example(example or "duel"), {})
        print(printable(f"Wrote {out}. Next: sim run {out}"))


def _new_plugin(plugin: Path, study: Path | None, extends: str | None) -> None:
    from .starters import starter

    if plugin.suffix != ".py":
        raise InputError(f"a plugin's name ends in .py, and {plugin} does not")
    study = study or plugin.with_suffix(".toml")
    plugin_text, study_text = starter(plugin, extends)
    _write_new(study, study_text, {plugin: plugin_text})
    print(printable(f"Wrote {plugin} and {study}. Next: sim run {study} --plugin {plugin}"))


def _write_new(study: Path, text: str, others: dict[Path, str]) -> None:
    """Nothing is written unless all of it can be."""
    from sim.render.saving import NEVER_WRITTEN, write_whole

    if study.suffix.casefold() in (".json", ".png", ".svg", ".py", *NEVER_WRITTEN):
        raise InputError(f"a study's name ends in .toml, and {study} does not")
    files = others | {study: text}
    for path in files:
        refuse_unless_new(path)
    for path, each in files.items():
        write_whole(path, [each.encode()])
