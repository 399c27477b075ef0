"""Imports between folders run one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "textbasket"
# A folder may import those on earlier lines, but not one on its own line.
LAYERS = [
    ["core"],
    ["execution"],
    ["writing"],
    ["reading"],
    ["baskets", "text"],
    ["learning"],
    ["stages"],
    ["reporting"],
    ["recipes"],
    ["cli"],
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
# These are made inside a function or for the type checker alone, so never at import.
LATE_IMPORTS = {
    ("core/stage.py", "execution"),  # --scheduler
    ("core/stage.py", "writing"),  # The DataFrame of a Python call
    ("core/stage.py", "reading"),  # The inputs that an output must not replace
    ("core/hooks.py", "reading"),  # The type of a reader's file
    ("core/registry.py", "stages"),  # The built-ins
    ("stages/report.py", "reporting"),
    ("writing/formats.py", "reporting"),  # -o x.html
}


def folders_imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, folder, *_ = [*(prefix + alias.name).split("."), None]
                if package == "textbasket" and folder in LEVELS:
                    yield folder


def test_every_folder_has_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LEVELS)


@pytest.mark.parametrize("folder", LEVELS)
def test_a_folder_imports_only_those_below_it(folder):
    upward = {
        (path.relative_to(PACKAGE).as_posix(), other)
        for path in (PACKAGE / folder).rglob("*.py")
        for other in folders_imported(path)
        if other != folder and LEVELS[other] >= LEVELS[folder]
    }
    assert upward <= LATE_IMPORTS
