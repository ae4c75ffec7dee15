"""Find every pattern that the product gives to Python's `re`, and how it is applied."""

import ast
import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PACKAGES = "ocr_web", "reviews", "knowledge"
# The place of `flags` among each function's arguments.
_FLAGS_AT = {"compile": 1, "split": 3, "sub": 4, "subn": 4} | dict.fromkeys(
    ["match", "fullmatch", "search", "findall", "finditer"], 2
)


class Use(NamedTuple):
    file: str
    name: str
    """Of the constant that holds the pattern, or of the function that it is written in."""
    pattern: str | None
    """None when it is put together as the program runs."""
    flags: int = 0
    method: str = "finditer"

    @property
    def place(self):
        return f"{self.file}:{self.name}"


def uses():
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*.py")):
            source = path.read_text()
            if re.search(r"(?m)^\s*(?:import re$|from re import)", source):
                file = path.relative_to(ROOT)
                module = import_module(".".join(file.with_suffix("").parts))
                yield from map(_as_text, uses_in(file.as_posix(), source, vars(module)))


def _as_text(use):
    """A pattern for bytes takes the same steps as its Latin-1 twin for text."""
    if isinstance(use.pattern, bytes):
        return use._replace(pattern=use.pattern.decode("latin-1"), flags=use.flags | re.ASCII)
    return use


def uses_in(file, source, names):
    tree = ast.parse(source)
    constants = {name: value for name, value in names.items() if isinstance(value, re.Pattern)}
    for name, value in constants.items():
        for method in _methods(name, tree):
            yield Use(file, name, value.pattern, value.flags, method)
    for statement in tree.body:
        name = _name_of(statement)
        for call in ast.walk(statement) if name not in constants else ():
            match call:
                case ast.Call(ast.Attribute(ast.Name("re"), function)) if function in _FLAGS_AT:
                    flags = [keyword.value for keyword in call.keywords if keyword.arg == "flags"]
                    flags += call.args[_FLAGS_AT[function] :]
                    try:
                        given = [_value(node, names) for node in (call.args[0], *flags)]
                    except NameError:
                        given = [None]
                    yield Use(file, name, *given, method=_method(function))


def _name_of(statement):
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    return getattr(statement, "name", "")


def _value(node, names):
    return eval(compile(ast.Expression(node), "<pattern>", "eval"), dict(names))


def _method(function):
    return function if function in ("match", "fullmatch", "search") else "finditer"


def _methods(name, tree):
    """A constant that is public, or is handed to other code, may be applied in any way."""
    nodes = list(ast.walk(tree))
    mentions = sum(isinstance(node, ast.Name) and node.id == name for node in nodes) - 1
    called = [
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == name
    ]
    methods = {_method(function) for function in called if function != "pattern"}
    is_known = name.startswith("_") and len(called) == mentions
    return sorted(methods if is_known else methods | {"finditer"})
