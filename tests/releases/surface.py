"""What a release offers to programs: its Python names, commands, flags, routes and settings.

This module also runs inside an earlier release, so it imports only what every release has.
"""

import argparse
import ast
import inspect
import re
from importlib import import_module
from pathlib import Path

from django.urls import URLResolver, get_resolver
from drf_spectacular.generators import SchemaGenerator

import ocr_web
from ocr_web.cli import COMMANDS, STANDALONE
from ocr_web.environment import VARIABLES

ROOT = Path(ocr_web.__file__).parents[1]
# Importing these starts something, or they are not for importing.
NOT_MODULES = "migrations", "__main__", "wsgi"


def offers():
    """One line for each command, flag, choice, route, API parameter and setting."""
    return sorted({*_commands(), *_routes(get_resolver().url_patterns), *_api(), *_settings()})


def _settings():
    return (f"setting {name}" for name in VARIABLES)


def _commands():
    for name, (app, _) in COMMANDS.items():
        parser = argparse.ArgumentParser()
        if app == STANDALONE:
            import_module(f"{app}.{name}").add_arguments(parser)
        else:
            command = import_module(f"{app}.management.commands.{name}").Command()
            parser = command.create_parser("ocr-web", name)
        yield from _flags(f"command {name}", parser)


def _flags(start, parser):
    yield start
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _flags(f"{start} {name}", inner)
        elif action.help != argparse.SUPPRESS:
            for flag in action.option_strings or [action.dest.upper()]:
                yield f"{start} {flag}"
                yield from (f"{start} {flag} {choice}" for choice in action.choices or ())


def _routes(patterns, start="/"):
    for entry in patterns:
        route = start + re.sub(r"<[^>]*>", "*", str(entry.pattern))
        if isinstance(entry, URLResolver):
            yield from _routes(entry.url_patterns, route)
        else:
            yield f"route {route} {entry.name or ''}".strip()
            yield f"route {route}"


def _api():
    schema = SchemaGenerator().get_schema(public=True)
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            yield (start := f"api {method.upper()} {path}")
            yield from (f"{start} {given['name']}" for given in operation.get("parameters", ()))


def names():
    """Each public Python name, with its parameters if it can be called."""
    for package in "ocr_web", "reviews", "knowledge":
        for path in sorted((ROOT / package).rglob("*.py")):
            parts = path.relative_to(ROOT).with_suffix("").parts
            if not set(parts) & set(NOT_MODULES):
                module = ".".join(parts).removesuffix(".__init__")
                for name in _defined(ast.parse(path.read_text()).body):
                    yield f"{module}:{name}", parameters(find(f"{module}:{name}"))


def _defined(body, within=""):
    for node in body:
        is_value = isinstance(node, ast.Assign | ast.AnnAssign) and not within
        targets = getattr(node, "targets", [getattr(node, "target", None)]) if is_value else []
        found = [getattr(part, "id", "_") for target in targets for part in ast.walk(target)]
        for name in [*found, getattr(node, "name", "_")]:
            if not name.startswith("_") and name != "Meta":
                yield within + name
                if isinstance(node, ast.ClassDef):
                    yield from _defined(node.body, f"{within}{name}.")


def find(name):
    module, _, path = name.partition(":")
    found = import_module(module)
    for step in path.split("."):
        found = getattr(found, step)
    return found


def parameters(found):
    """In order. `*` marks one that must be named, and `=` one that has a default."""
    found = inspect.unwrap(found) if hasattr(found, "cache_info") else found
    # A model that is built at its first use has no signature until then.
    if inspect.isclass(found) and hasattr(found, "model_rebuild"):
        found.model_rebuild()
    is_ours = inspect.isfunction(found) or inspect.isclass(found) or inspect.ismethod(found)
    try:
        given = inspect.signature(found).parameters.values() if is_ours else ()
    except ValueError:
        return []
    return [
        "*" * (one.kind == one.KEYWORD_ONLY) + one.name + "=" * (one.default is not one.empty)
        for one in given
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]
