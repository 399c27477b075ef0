"""Plugins as pip would leave them, in a folder of the test's own."""

import sys

import pytest

from textbasket.core import registry
from textbasket.core.plugins import DISABLING, installed_plugins


def write_distribution(folder, name, points):
    info = folder / f"textbasket_{name}-1.2.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: textbasket-{name}\nVersion: 1.2\n")
    lines = "".join(f"{key} = {module}\n" for key, module in points.items())
    (info / "entry_points.txt").write_text(f"[textbasket]\n{lines}")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a module as a plugin, in a fresh registry that sees no other plugin."""
    site = tmp_path / "site"

    def ours():
        return (one for one in installed_plugins() if one.distribution.version == "1.2")

    monkeypatch.setattr(registry, "_registry", None)
    monkeypatch.setattr(registry, "installed_plugins", ours)
    monkeypatch.delenv(DISABLING, raising=False)
    modules = []

    def write(name, code):
        modules.append(f"plugin_{name}")
        write_distribution(site, name, {name: modules[-1]})
        preamble = "from typing import *\nimport textbasket\nfrom textbasket import *\n"
        (site / f"{modules[-1]}.py").write_text(preamble + code)
        monkeypatch.syspath_prepend(site)

    yield write
    for module in modules:
        sys.modules.pop(module, None)
