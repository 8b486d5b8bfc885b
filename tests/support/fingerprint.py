"""A short hash of a test's data and functions, which is the same on every machine and version of Python."""

import ast
import dataclasses
import hashlib
import inspect
import json
from functools import cache, partial
from pathlib import Path

from tests.support.folders import TESTS
from tests.support.pagesite import PageSite
from wellworn.fixtures import DemoSite, demonstrations

FOLLOWED_FOLDERS = {TESTS, Path(demonstrations.__file__).resolve().parent}


def fingerprint(value, normalize=str):
    """A function counts with its source, and with the values and the tests' other functions that it names."""
    text = json.dumps(_described(value, outer=()))
    return hashlib.sha256(normalize(text).encode()).hexdigest()[:8]


def _described(value, outer):
    describe = partial(_described, outer=outer)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    if isinstance(value, dict):
        return describe(list(value.items()))
    if isinstance(value, PageSite | DemoSite):
        return value.url
    if inspect.ismodule(value) or inspect.isclass(value) or inspect.isbuiltin(value):
        return value.__name__
    if inspect.ismethod(value):
        return describe([value.__func__, value.__self__])
    if inspect.isfunction(value):
        return _described_function(value, outer)
    if dataclasses.is_dataclass(value):
        return describe(vars(value))
    if type(value).__module__.startswith("tests."):
        return _described_object(value, outer)
    raise TypeError(f"A stored trace cannot depend on a {type(value).__name__}, since a change in it would go unseen.")


def _described_object(value, outer):
    """A site that a test has written as a class."""
    if value in outer:
        return type(value).__name__
    members = [
        {name: getattr(member, "fget", member) for name, member in vars(kind).items() if not name.startswith("__")}
        for kind in type(value).__mro__[:-1]
    ]
    return _described([members, vars(value)], (*outer, value))


def _described_function(function, outer):
    code = function.__code__
    if function in outer or FOLLOWED_FOLDERS.isdisjoint(Path(code.co_filename).resolve().parents):
        return function.__name__
    texts, named = _definitions_at(code.co_filename, code.co_firstlineno)
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    visible = function.__globals__ | {name: cell.cell_contents for name, cell in cells}
    names = named - {*code.co_varnames, *code.co_cellvars}
    used = {name: visible[name] for name in sorted(names) if name in visible}
    return _described([texts, used, function.__defaults__, function.__kwdefaults__], (*outer, function))


@cache
def _definitions_at(filename, line):
    """Their source, and the names that they use."""
    source, definitions = _definitions_in(filename)
    own = [node for node in definitions if _first_line(node) == line]
    return [ast.get_source_segment(source, node) for node in own], set().union(*map(_names_in_body, own))


@cache
def _definitions_in(filename):
    """For a lambda, inspect.getsource gives the lines around it too."""
    source = Path(filename).read_text(encoding="utf-8")
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    return source, [node for node in ast.walk(ast.parse(source)) if isinstance(node, kinds)]


def _names_in_body(definition):
    statements = [definition.body] if isinstance(definition, ast.Lambda) else definition.body
    return {node.id for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _first_line(definition):
    return min(node.lineno for node in [definition, *getattr(definition, "decorator_list", [])])
