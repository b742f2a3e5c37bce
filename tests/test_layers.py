"""No module imports from a higher layer than its own, in the table of docs/architecture.md."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest
from support.process import ROOT

import fastmle as fm

pytestmark = pytest.mark.once

PACKAGE = Path(fm.__file__).parent
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
ROWS = re.findall(r"(?m)^\| (`.*?) \|", PAGE.split("\n## ")[0])
DEPTHS = {name: depth for depth, row in enumerate(ROWS) for name in re.findall(r"`(\w+)", row)}


def layer(path):
    return path.relative_to(PACKAGE).parts[0].partition(".")[0]


def imported(node, package):
    """Yield the modules that running `node` may import, at once or in a function."""
    match node:
        case ast.If(test=ast.Name("TYPE_CHECKING")):
            children = node.orelse
        case _:
            children = ast.iter_child_nodes(node)
    match node:
        case ast.Import():
            yield from (alias.name for alias in node.names)
        case ast.ImportFrom():
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        case ast.Call(func=ast.Name("import_module" | "__import__"), args=[name, *_]):
            yield from re.findall(r"fastmle\.\w+", ast.unparse(name))
    for child in children:
        yield from imported(child, package)


def upward(source, package, own):
    """Return the imports of higher layers. A public name of `fastmle` is of the highest."""
    inside = [name for name in imported(ast.parse(source), package) if re.match(r"fastmle\b", name)]
    return [name for name in inside if DEPTHS.get(f"{name}.".split(".")[1], 0) < DEPTHS[own]]


def test_no_module_imports_upward():
    found = {
        str(path): upward(
            path.read_text("utf-8"),
            ".".join(path.relative_to(PACKAGE.parent).parent.parts),
            layer(path),
        )
        for path in PACKAGE.rglob("*.py")
    }
    assert len(found) > 100
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from ..inference import Likelihood",
        "def f():\n    from .. import plot",
        "def f():\n    import fastmle",
        "def f(name):\n    return import_module(f'fastmle.distributions.{name}')",
    ],
)
def test_an_upward_import_is_noticed(source):
    assert upward(source, "fastmle.core", "core")
