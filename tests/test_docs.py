"""The examples in the manual and in the help texts run, and the reference is up to date."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import textbasket as tb
from textbasket.core.registry import registry

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BUILT_IN = registry().built_in["stages"].values()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With what the README has its reader copy out. A page must ask for any other sample."""
    for name in ("shop.csv", "news.jsonl"):
        shutil.copy(tb.sample_path(name), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
    assert "Warning: " not in done.stderr, f"{command[-1]}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page, folder, request):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    if page.name == "plugins.md":
        return  # The tutorial needs an install between its steps, and has a test of its own.
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    if re.search(r"\.gz\b|spam\.csv|groceries_", str(blocks)):
        for path in request.getfixturevalue("data").glob("*/*"):
            (folder / path.name).symlink_to(path)
    # Neighbouring Python blocks run as one script, since they may share names.
    script = ""
    for language, code in [*blocks, ("sh", "")]:
        if language == "python":
            script += code
            continue
        if script:
            run(sys.executable, "-c", script)
            script = "".join(re.findall(r"^(?:import|from) .*\n", script, re.MULTILINE))
        run("bash", "-e", "-o", "pipefail", "-c", code)


@pytest.mark.parametrize("stage", BUILT_IN, ids=lambda stage: stage.name)
def test_help_has_examples_that_run(stage, folder, shell):
    examples = re.findall(r"^  (textbasket .*)", stage.help.replace("\\\n", ""), re.MULTILINE)
    assert any(f"textbasket {stage.name} " in example for example in examples)
    for example in examples:
        if re.search(r" [|>&]", example):
            run("bash", "-e", "-o", "pipefail", "-c", example)
        elif "--open" not in example:
            done = shell(*shlex.split(example)[1:])
            assert done.exit_code == 0, f"{example}\n{done.stderr}"


def test_the_script_that_makes_the_inaugural_file(folder, save):
    save("inaugural/1789-Washington.txt", "Fellow citizens")
    save("inaugural/2025-Later.txt", "Not in the walk-through")
    [script] = re.findall(r"```py\n(.*?)```", (ROOT / "docs/data.md").read_text("utf-8"), re.DOTALL)
    run(sys.executable, "-c", script)
    found = tb.terms("inaugural.jsonl.gz", by="president", where="year<1800")
    assert list(found["president"]) == ["Washington"] * 2


def test_the_reference_is_up_to_date():
    generator = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert generator["REFERENCE"].read_text("utf-8") == generator["reference"](), "make reference"
