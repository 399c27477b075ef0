"""What only a real process shows: signals, pipes, terminals and imports."""

import os
import pty
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import textbasket as tb

COMMAND = [sys.executable, "-m", "textbasket"]
SHOP = str(tb.sample_path("shop"))


def test_help_imports_nothing_heavy():
    for arguments in (["--help"], ["rules", "--help"]):
        timed = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
        done = subprocess.run(timed, capture_output=True, text=True, check=True)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert not imported & {"numpy", "pandas", "pyarrow", "numba", "rich", "scipy"}


def test_a_closed_pipe_is_quiet():
    arguments = [*COMMAND, "itemsets", SHOP, "--min-count", "2", "-q"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"items,length,count,support\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.fixture
def endless(save):
    """Baskets whose maximal itemsets would take years to list."""
    rows = (" ".join(str(item) for item in range(60) if item != row) for row in range(60))
    return save("in.dat", "\n".join(rows))


def test_ctrl_c_stops_the_work_and_keeps_the_old_file(save, endless):
    old = save("out.csv", "old")
    arguments = ["itemsets", endless, "--min-count", "30", "--closed", "--min-length", "31"]
    reset = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # Background jobs ignore it.
    with subprocess.Popen(
        [*COMMAND, *arguments, "-o", old], stderr=subprocess.PIPE, preexec_fn=reset
    ) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=20) == 130
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()
    assert (old.read_text(), sorted(os.listdir())) == ("old", ["in.dat", "out.csv"])


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_writing_leaves_no_draft(save, ending):
    plugin = save(
        "slow.py",
        "import time, textbasket\n"
        "@textbasket.stage\n"
        "def slow(source):\n"
        "    def table():\n"
        "        textbasket.warn('Writing')\n"
        "        time.sleep(600)\n"
        "    return textbasket.Result({'slow': table})\n",
    )
    old = save("out.csv", "old")
    arguments = [*COMMAND, "--plugin", plugin, "slow", SHOP, "-o", old]
    reset = partial(signal.signal, ending, signal.SIG_DFL)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, preexec_fn=reset) as process:
        process.stderr.readline()
        drafts = list(Path().glob(".*.part"))
        process.send_signal(ending)
        assert (process.wait(timeout=20), len(drafts)) == (128 + ending, 1)
    assert (old.read_text(), sorted(os.listdir())) == ("old", ["out.csv", "slow.py"])


def test_a_glob_in_an_option_is_not_expanded_on_windows(save):
    save("fearful.txt", "They fear nothing.")
    script = (
        "import click.core, os, types; from textbasket.cli.main import main\n"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); main()"
    )
    arguments = [sys.executable, "-c", script, "kwic", "*.txt", "--query", "fear*"]
    assert b"They,fear,nothing" in subprocess.check_output(arguments)


def test_ctrl_c_stops_the_kernels_in_python(endless):
    script = f"""
import os, signal, threading, textbasket
textbasket.itemsets([["a", "b"]], min_count=1, closed=True)
threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    textbasket.itemsets("{endless}", min_count=30, closed=True, min_length=31)
except KeyboardInterrupt:
    print("stopped")
"""
    # Python waits for its threads at exit, so the process ends only if the kernels did.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.stdout == b"stopped\n"


def on_terminal(*arguments, until=None):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "COLUMNS": "80", "TERM": "xterm"}
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        shown = b""
        try:
            while not (until and until in shown) and (more := os.read(ours, 1 << 16)):
                shown += more
        except OSError:
            pass  # Linux reports the end of a terminal's output as an error.
        process.kill()
    os.close(ours)
    return shown.decode(errors="replace")


def test_a_terminal_gets_the_first_rows_and_no_control_codes(save):
    assert "The first 25 of 80 rows" in on_terminal("items", SHOP)
    hostile = save("in.csv", "order,item\n1,a\x1b]0;title\x07\x9b2J\n")
    for format_name in ("table", "csv", "json"):
        shown = on_terminal("items", hostile, "--format", format_name)
        assert "title" in shown
        assert not [code for code in ("\x1b]", "\x07", "\x9b") if code in shown]


def test_long_work_shows_progress(endless):
    arguments = ["itemsets", endless, "--min-count", "30", "--closed", "--min-length", "31"]
    assert "Mining" in on_terminal(*arguments, until=b"Mining")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["rules", SHOP, "--min-support", "0"], 2, "--min-support takes"),
        (["rules", SHOP, "--min-support", "5"], 2, "25%"),
        (["rules", SHOP, "--min-support", "1%", "--min-count", "3"], 2, "not both"),
        (["rules", SHOP, "--table", "rule"], 2, "Did you mean 'rules'"),
        (["rules", SHOP, "--wrong"], 2, "--wrong"),
        (["rule", SHOP], 2, "Did you mean 'rules'"),
        (["rules", SHOP, "--item", "iten"], 1, "Did you mean 'item'"),
        (["rules", SHOP, "--antecedent", "tonic"], 1, "Did you mean 'tonic water'"),
        (["rules", SHOP, "--where", "store=caf\udce9"], 2, "--where takes text in UTF-8"),
        (["rules", "missing.csv"], 1, "missing.csv"),
    ],
)
def test_exit_status(shell, arguments, status, message):
    done = shell(*arguments)
    assert (done.exit_code, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_tilde_that_the_shell_left_is_the_home_folder(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    news = tb.sample_path("news")
    shell("topics", news, "-k", 2, "--method", "nmf", "-o", "~/out.csv", "--save", "~/m.topics")
    assert sorted(os.listdir(tmp_path)) == ["m.topics", "out.csv"]


def test_quiet_and_debug(shell):
    assert shell("items", SHOP, "-q").stderr == ""
    assert "Traceback" in shell("items", "missing.csv", "--debug").stderr


def test_samples_are_copied_but_never_over_other_files(save, shell):
    assert "shop.csv" in shell("sample").stdout
    assert shell("sample", "shop.csv").exit_code == shell("sample", "shop.csv").exit_code == 0
    mine = save("news.jsonl", "mine")
    assert (shell("sample", "news.jsonl").exit_code, mine.read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ru", "rules"),
        ("rules a.csv --min-s", "--min-support"),
        ("items a.csv --layout o", "onehot"),
    ],
)
def test_shell_completion(typed, offered):
    asking = {"_TEXTBASKET_COMPLETE": "bash_complete", "COMP_WORDS": f"textbasket {typed}"}
    environment = os.environ | asking | {"COMP_CWORD": str(len(typed.split()))}
    assert f"plain,{offered}\n" in subprocess.check_output(COMMAND, env=environment, text=True)
