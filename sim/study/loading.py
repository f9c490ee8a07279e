"""Load a study from a TOML file, a saved result, an example's name or a dict."""

import json
import os
import pathlib
from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import Any

from sim.errors import InputError, nearest
from sim.systems.faults import Fault, checked

from .axes import MOST_CELLS, by_path, read_axis, variant_axis
from .checking import blamed
from .examples import example_names, example_text
from .files import MEGABYTE, Text, parse_toml, read_text
from .migration import migrated
from .options import StudyOptions
from .paths import Table, folded, split, tidied
from .rulesets import Ruleset
from .study import FORMAT, Study, as_toml_values

Source = str | os.PathLike[str] | Mapping[str, Any] | Study
LARGEST_RESULT = 1000 * MEGABYTE
NOT_A_RESULT = "this is not a result saved with --format json"


def load(source: Source) -> Study:
    """A study from a TOML file, a saved result or its `meta`, an example's name, or a dict shaped like the TOML."""
    if isinstance(source, Study):
        return source
    if isinstance(source, Mapping):
        with blamed("study"):
            document = as_toml_values(source)
            read = _reopened if {"format", "study"} <= document.keys() else _study
            return read("study", pathlib.Path(), document)
    path, name = pathlib.Path(source), os.fspath(source)
    is_result = path.suffix.casefold() == ".json"
    if name.casefold() in example_names() and not os.path.isfile(path):
        text, notes = Text(example_text(name), [])
    elif os.path.exists(path):
        text, notes = read_text(path, LARGEST_RESULT if is_result else MEGABYTE)
    elif path.suffix:
        raise InputError(f"{name}: no such file")
    else:
        hint = f"; did you mean the example {like!r}?" if (like := nearest(name, example_names())) else ""
        raise InputError(f"{name}: no such file or example{hint}")
    with blamed(name):
        if is_result:
            return _reopened(name, path.parent, _meta_in(text))
        return replace(_study(name, path.parent, parse_toml(text)), notes=notes)


def _study(name: str, folder: pathlib.Path, document: Table) -> Study:
    written = {key: value for key, value in document.items() if folded(key) not in StudyOptions.model_fields}
    tidied(written)  # refuses keys that clash, before anything builds on them
    own = {folded(key): _keys_folded(key, value) for key, value in document.items() if key not in written}
    options = checked(StudyOptions, own, ())
    axes = [variant_axis(options.variants)] if options.variants else []
    for path, values in by_path(options.sweep):
        if split(path) in (("variant",), *(axis.path for axis in axes)):
            raise Fault(("sweep", path), "this axis is given twice, or belongs in [[variants]]")
        axes.append(read_axis(path, values, folder))
        if (cells := prod(len(axis.labels) for axis in axes)) > MOST_CELLS:
            raise InputError(f"the sweep has {cells:,} cells or more, and the limit is {MOST_CELLS:,}")
    rulesets = {file: Ruleset(stored.extends, stored.settings) for file, stored in options.rulesets.items()}
    return Study(name, folder, options, written, tuple(axes), options.set, rulesets=rulesets).without_unreadable_rows()


def _keys_folded(name: str, value: Any) -> Any:
    """Fold the keys of a variant, a target or `[tune]`, but not the paths inside them."""
    if folded(name) not in ("variants", "targets", "tune"):
        return value
    if isinstance(value, list):
        return [_keys_folded(name, each) for each in value]
    return {folded(key): each for key, each in value.items()} if isinstance(value, dict) else value


def _meta_in(text: str) -> Any:
    try:
        return json.loads(text)["meta"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def _reopened(name: str, folder: pathlib.Path, meta: Any) -> Study:
    """The study in a saved result's `meta`, brought up to today's format."""
    match meta:
        case {"format": int(version) | float(version), "study": dict()}:
            if version > FORMAT:
                raise InputError(f"this result is in format {version}, from a newer Woundlab; upgrade to open it")
        case _:
            raise InputError(NOT_A_RESULT)
    if version < FORMAT:
        meta = migrated(meta, _study(name, folder, meta["study"]))
    return replace(_study(name, folder, meta["study"]), saved=meta)
