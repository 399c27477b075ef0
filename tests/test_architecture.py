"""Imports run one way. Those inside functions and those for the type checker count too."""

import ast
import re
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "textbasket"
# Each may import those on earlier lines, but not one on its own line.
LAYERS = [
    ["core"],
    ["execution", "samples"],
    ["writing"],
    ["reading", "conversions", "uncertainty", "algebra"],
    ["baskets", "text"],
    ["kinds", "groups", "keeping"],
    ["learning"],
    ["stages"],
    ["reporting"],
    ["recipes"],
    ["__init__"],
    ["cli"],
    ["testing", "__main__"],
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names}
MOST_MODULES_IN_A_FOLDER = 18


def module_named(dotted):
    """A module is the tuple of its path's parts below the package."""
    package, *parts = dotted.split(".")
    for module in (tuple(parts), (*parts, "__init__")):
        if (
            package == "textbasket"
            and module
            and PACKAGE.joinpath(*module[:-1], f"{module[-1]}.py").is_file()
        ):
            return module
    return None


def imported_by(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (module_named(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "Imports are absolute."
            for alias in node.names:
                yield module_named(f"{node.module}.{alias.name}") or module_named(node.module)


@cache
def imports():
    return {
        (path.relative_to(PACKAGE).with_suffix("").parts, other)
        for path in PACKAGE.rglob("*.py")
        for other in imported_by(path.read_text("utf-8"))
        if other
    }


def described(pairs):
    return sorted(f"{'/'.join(one)}.py imports {'/'.join(other)}.py" for one, other in pairs)


def upward(pairs):
    return described(
        (one, other)
        for one, other in pairs
        if one[0] != other[0] and LEVELS[other[0]] >= LEVELS[one[0]]
    )


def circle(pairs):
    """The imports of one circle among modules, or with each sub-folder taken as a whole."""
    for node_of in (lambda module: module, lambda module: module[:2]):
        graph = defaultdict(lambda: defaultdict(list))
        for one, other in sorted(pairs):
            if one[0] == other[0] and node_of(one) != node_of(other):
                graph[node_of(one)][node_of(other)].append((one, other))
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            nodes = error.args[1]
            links = zip(nodes[1:], nodes, strict=False)
            return described(pair for one, other in links for pair in graph[one][other])
    return []


def test_every_folder_and_top_level_module_has_a_layer():
    assert {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    } == set(LEVELS)


def test_a_layer_imports_only_those_below_it():
    assert upward(imports()) == []


@pytest.mark.parametrize("layer", LEVELS)
def test_no_modules_or_folders_import_each_other(layer):
    assert circle({pair for pair in imports() if pair[0][0] == layer}) == []


def test_these_checks_see_what_they_are_for():
    late = "def run():\n    from textbasket.writing import frames, missing"
    assert set(imported_by(late)) == {("writing", "frames"), ("writing", "__init__")}
    assert upward([(("kinds",), ("learning", "rows"))])
    a, b, c, inner = ("text", "a"), ("text", "b"), ("text", "c"), ("text", "words", "d")
    assert len(circle([(a, b), (b, c), (c, a)])) == 3
    assert len(circle([(a, inner), (("text", "words", "e"), a)])) == 2
    assert not circle([(a, inner), (inner, b)])


def test_no_folder_is_a_heap():
    sizes = {
        path.parent: len(list(path.parent.glob("*.py"))) - 1
        for path in PACKAGE.rglob("__init__.py")
    }
    assert [folder for folder, size in sizes.items() if size > MOST_MODULES_IN_A_FOLDER] == []


def test_every_path_in_the_architecture_page_exists():
    page = (PACKAGE.parent / "docs" / "architecture.md").read_text("utf-8")
    named = set(re.findall(r"`([\w/]+(?:\.py|/))`", page))
    paths = [
        path.as_posix() + "/" * path.is_dir()
        for path in (
            *PACKAGE.rglob("*"),
            *(PACKAGE.parent / "tests").rglob("*"),
            PACKAGE,
            PACKAGE.parent / "tests",
        )
    ]
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []
