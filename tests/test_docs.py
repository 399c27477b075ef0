"""The examples in the manual and in the help texts run, and the reference is up to date."""

import os
import pty
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import pytest

import textbasket as tb
from textbasket.core.registry import registry

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The tutorial of plugins.md needs an install between its steps, and has a test of its own.
TOPIC_PAGES = [page for page in PAGES if page.name not in ("plugins.md", "walkthroughs.md")]
WALKTHROUGHS = (ROOT / "docs" / "walkthroughs.md").read_text("utf-8").split("\n## ")[1:]
COPIED = ("shop.csv", "news.jsonl")
BUILT_IN = registry().built_in["stages"].values()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With what the README has its reader copy out. A page must ask for any other sample."""
    for name in COPIED:
        shutil.copy(tb.sample_path(name), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


def run(*command):
    """What it shows on a wide terminal, without styles."""
    screen, terminal = pty.openpty()
    with tempfile.TemporaryFile("w+") as notes, open(screen, "rb", buffering=0) as reader:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=notes,
            env=os.environ | {"COLUMNS": "300", "TERM": "xterm"},
        )
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux ends a closed terminal with an error.
            while more := reader.read(65536):
                shown += more
        status = process.wait()
        notes.seek(0)
        said = notes.read()
    assert status == 0, f"{command[-1]}\n{said}"
    assert "Warning: " not in said, f"{command[-1]}\n{said}"
    return re.sub(r"\x1b\[[\d;]*m", "", shown.decode())


def rows_of(text):
    return [re.split(r" {2,}", line.strip()) for line in text.splitlines() if line.strip("─ ")]


def is_excerpt(shown, printed):
    """A page may leave out rows and columns, but changes no cell and no order."""

    def within(cells, row):
        rest = iter(row)
        return all(cell in rest for cell in cells)

    rows = iter(rows_of(printed))
    return all(any(within(cells, row) for row in rows) for cells in rows_of(shown))


def test_an_excerpt_may_omit_but_not_alter():
    printed = "item  count  share\n────\ntea  3  75%\njam  1  25%\n"
    assert is_excerpt("item  share\n──\njam  25%", printed)
    assert not any(is_excerpt(one, printed) for one in ["jam  75%", "3  tea", "jam\ntea"])


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for name, heading in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not heading or heading in headings(target), f"{name}#{heading}"


def follow(text):
    """Run the examples. A block of text right after one is an excerpt of what it shows."""
    blocks = r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    found = re.findall(blocks, text, re.MULTILINE | re.DOTALL)
    # Neighbouring Python blocks run as one script, since they may share names.
    imports = ""
    for language, group in groupby(found, key=lambda block: block[0]):
        examples = [(code, shown) for _, code, shown in group]
        if language == "python":
            script, shown = map("".join, zip(*examples, strict=True))
            examples = [(imports + script, shown)]
            imports += "".join(re.findall(r"^(?:import|from) .*\n", script, re.MULTILINE))
        program = [sys.executable] if language == "python" else ["bash", "-e", "-o", "pipefail"]
        for code, shown in examples:
            printed = run(*program, "-c", code)
            assert is_excerpt(shown, printed), f"{code}\n{printed}"


@pytest.mark.parametrize("page", TOPIC_PAGES, ids=lambda page: page.name)
def test_a_pages_examples_show_what_it_says(page, folder, request):
    text = page.read_text(encoding="utf-8")
    blocks = re.findall(r"^```(?:sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    if re.search(r"\.gz\b|spam\.csv|groceries_", str(blocks)):
        for path in request.getfixturevalue("data").glob("*/*"):
            (folder / path.name).symlink_to(path)
    follow(text)


@pytest.mark.parametrize("text", WALKTHROUGHS, ids=lambda text: text.partition("\n")[0])
def test_a_walkthrough_works_in_an_empty_folder(text, folder):
    for name in COPIED:
        (folder / name).unlink()
    follow(text)


@pytest.mark.parametrize("stage", [one for one in BUILT_IN if one.common], ids=lambda one: one.name)
def test_help_leads_with_a_few_options_and_has_each_once(stage, shell):
    text = shell(stage.name, "--help").stdout.partition("\nCommon options:\n")[2]
    flags = re.findall(r"^  (?:-\w, )?(-[\w-]+)", text, re.MULTILINE)
    assert len(stage.common) <= 8
    assert tuple(flags[: len(stage.common)]) == stage.common
    assert len(flags) == len(set(flags))
    assert {one.flag for one in stage.parameters.values()} <= set(flags)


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
