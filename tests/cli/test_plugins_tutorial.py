"""The tutorial and the scaffold, in real processes and with nothing but what the page says."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from installing import write_distribution

PAGE = Path(__file__).parents[2] / "docs" / "plugins.md"


@pytest.fixture
def run(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = os.environ | {"PATH": path, "PYTHONPATH": str(tmp_path / "site")}
    variables.pop("TEXTBASKET_DISABLE_PLUGINS", None)

    def process(*command):
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return process


def install(package):
    """What pip does with it, by its own pyproject.toml. plugins/check uses the real pip."""
    settings = tomllib.loads((package / "pyproject.toml").read_text())
    site = package.parent / "site"
    write_distribution(site, "new", settings["project"]["entry-points"]["textbasket"])
    for name in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]:
        shutil.copy(package / name, site)


def test_the_tutorial_prints_what_it_shows_and_its_package_works(run, tmp_path):
    start = PAGE.with_name("walkthroughs.md").read_text("utf-8").split("## A stage of your own")[1]
    run("sh", "-ec", re.findall(r"```sh\n(.*?)```", start, re.DOTALL)[0])
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    printed = None
    for language, code in blocks:
        if language == "sh":
            printed = run("sh", "-ec", code)
        elif language == "text":
            assert printed == code
    run(sys.executable, "-c", "\n".join(code for language, code in blocks if language == "python"))

    install(tmp_path / "textbasket-spenders")
    (tmp_path / "spenders.py").unlink()
    (tmp_path / "spenders.xlsx").unlink()
    assert run("textbasket", "spenders", "shop.csv").startswith("customer,revenue,share\nC008,")
    python = "from textbasket import spenders; print(spenders('shop.csv').customer[0])"
    assert run(sys.executable, "-c", python) == "C008\n"
    run("textbasket", "run", "spenders.toml")
    assert (tmp_path / "spenders.xlsx").exists()


def test_a_new_package_passes_its_own_test(run, tmp_path):
    run("textbasket", "plugins", "new", "word-length")
    install(tmp_path / "textbasket-word-length")
    assert "2 passed" in run(sys.executable, "-m", "pytest", "textbasket-word-length")
