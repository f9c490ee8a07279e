"""The built-in studies."""

from importlib.resources import files

from sim.errors import InputError, quoted, suggestion


def example_names() -> list[str]:
    """The names that stand for a study anywhere, as in `sim run duel`."""
    names = (file.name for file in files(__package__).iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def example_text(name: str) -> str:
    """The TOML of a built-in study, comments and all."""
    if name.casefold() not in example_names():
        raise InputError(f"no example is called {quoted(name)}; {suggestion(name, example_names())}")
    return (files(__package__) / f"{name.casefold()}.toml").read_text("utf-8")
