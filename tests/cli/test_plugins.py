import re
import sys

import pytest
from installing import install  # noqa: F401

import textbasket as tb
from textbasket.cli.main import cli
from textbasket.core.registry import COMMANDS

# ruff: noqa: F811
SIZE = '''
@stage
def size(source, times: Annotated[int, "Multiply."] = 1, **options: Unpack[BasketOptions]):
    """Count the baskets."""
    return [{"baskets": times * len(read_baskets(source, **options))}]
'''


@pytest.fixture(autouse=True)
def baskets(save, install):
    save("in.csv", "order_id,item\n1,tea\n1,jam\n2,tea\n3,rye\n")


def test_one_function_is_a_command_a_function_and_a_step(install, shell, save):
    install("mine", SIZE)
    ran = shell("size", "in.csv", "--times", 2, "--exclude", "rye", "--format", "jsonl")
    assert ran.stdout.replace(" ", "") == '{"baskets":4}\n'
    assert re.search(r"Plugins:\n +size +Count the baskets", shell("--help").stdout)
    assert re.search(r"(?s)--times N +Multiply.*--basket", shell("size", "--help").stdout)
    assert tb.size("in.csv", where="item=tea")["baskets"][0] == 2
    save("r.toml", 'source = "in.csv"\n[steps.items]\n[steps.size]\ntimes = 3')
    assert tb.run_recipe("r.toml")["size"]["baskets"][0] == 9


def test_a_plugin_chooses_the_options_that_lead_its_help(install, shell):
    install("mine", SIZE.replace("@stage", '@stage(common=["--exclude", "--output"])'))
    order = r"(?s)Common options:\n  --exclude.*--output.*More options:\n  --times.*Columns:"
    assert re.search(order, shell("size", "--help").stdout)
    assert re.search(r"(?s)Common options:\n  exclude=.*More options:\n  times=", tb.size.__doc__)
    with pytest.raises(TypeError, match=r"no option '--tims'.*--times"):
        tb.stage(common=["--tims"])(tb.size.function)


def test_the_list_has_version_additions_time_and_errors(install, shell):
    install("mine", "from textbasket import rules\n" + SIZE)
    install("broken", "import absent_library")
    listed = shell("plugins")
    assert re.search(
        r"mine \(textbasket-mine 1.2\), loaded in \d+ ms\n  adds: stage size\n", listed.stdout
    )
    assert "No module named 'absent_library'" in listed.stdout
    assert not listed.stderr


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise RuntimeError('two\\nlines')", "two lines"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def (", "SyntaxError"),
        ("", "no @stage"),
        ("@hookimpl\ndef textbasket_stages(): 1 / 0", "textbasket_stages: ZeroDivision"),
        ("@hookimpl\ndef textbasket_readers(): return ['eml']", "not a Reader"),
        ("@hookimpl\ndef textbasket_readers(extra): pass", "extra"),
        ("@hookimpl\ndef textbasket_reader(): pass", "Did you mean 'textbasket_readers'"),
        ("def textbasket_measures(): pass", "@textbasket.hookimpl"),
        ("@stage\ndef odd(source, sizes: dict = {}): pass", "'sizes' has the type"),
    ],
)
def test_a_broken_plugin_is_one_line_and_stops_nothing(install, shell, code, cause):
    install("broken", code)
    install("mine", SIZE)
    ran = shell("size", "in.csv")
    assert (ran.exit_code, ran.stdout) == (0, "baskets\n3\n")
    warning, read, *_ = ran.stderr.splitlines()
    assert "plugin broken" in warning and cause in warning and read.startswith("Read")


def test_a_failing_hook_leaves_the_plugins_other_parts(install):
    install("mine", SIZE + "@hookimpl\ndef textbasket_readers(): 1 / 0")
    assert len(tb.size("in.csv")) == 1


def test_prints_stay_out_of_the_data(install, shell):
    install("mine", "print('hi')\n@stage\ndef loud(source):\n print('ho')\n return [{'a': 1}]")
    assert shell("loud", "in.csv").stdout == "a\n1\n"


@pytest.mark.parametrize("body", ["1 / 0", "return 7", "return {'late': lambda: 1 / 0}"])
def test_a_crash_in_a_stage_names_the_plugin(install, shell, body):
    install("mine", f"@stage\ndef crash(source): {body}")
    ran = shell("crash", "in.csv")
    assert ran.exit_code == 1
    assert ran.stderr.startswith("Error: The plugin mine failed in its stage crash")
    assert "Traceback" in shell("crash", "in.csv", "--debug").stderr
    with pytest.raises(tb.PluginError, match="plugin mine"):
        tb.crash("in.csv")


@pytest.mark.parametrize(
    ("hook", "arguments"),
    [
        (
            "readers(): return [Reader('bad', ['bad'], lambda *_: (1 / 0 for _ in 'a'))]",
            "items in.csv --input-format bad",
        ),
        (
            "tokenizers(): return [Tokenizer('bad', lambda *_: 1 / 0)]",
            "terms in.csv --text item --tokenizer bad",
        ),
        (
            "measures(): return [Measure('bad', lambda *_: 1 / 0)]",
            "rules in.csv --min-count 1 --measure bad",
        ),
    ],
)
def test_a_crash_in_another_part_names_the_plugin(install, shell, hook, arguments):
    install("mine", f"@hookimpl\ndef textbasket_{hook}")
    assert re.search(r"plugin mine failed in its \w+ bad", shell(*arguments.split()).stderr)


@pytest.mark.parametrize("name", ["items", "run"])
def test_a_built_in_wins_a_clash_and_both_stay_reachable(install, shell, save, name):
    install("mine", SIZE.replace("def size", f"def {name}"))
    ran = shell("items", "in.csv")
    assert ran.stdout.startswith("item,count")
    assert re.search(f"plugin mine clashes with that of textbasket.*mine:{name}", ran.stderr)
    assert shell(f"mine:{name}", "in.csv").stdout == "baskets\n3\n"
    assert list(tb.find_stage(f"mine:{name}")("in.csv")) == ["baskets"]
    save("r.toml", f'source = "in.csv"\n[steps.a]\nstage = "mine:{name}"')
    assert list(tb.run_recipe("r.toml")["a"]) == ["baskets"]


def test_two_plugins_with_one_name(install, caplog):
    install("zed", SIZE.replace("= 1", "= 10"))
    install("abe", SIZE)
    assert [
        tb.find_stage(name)("in.csv").iat[0, 0] for name in ("size", "abe:size", "zed:size")
    ] == [3, 3, 30]
    assert "plugin zed clashes with that of the plugin abe" in caplog.text


def test_a_reader_can_not_take_a_built_in_extension(install):
    reader = "Reader('odd', ['csv'], lambda *_: [{'order_id': 1, 'item': 'odd'}])"
    install("mine", f"@hookimpl\ndef textbasket_readers(): return [{reader}]")
    assert len(tb.items("in.csv")) == 3
    assert tb.items("in.csv", input_format="mine:odd")["item"].tolist() == ["odd"]


def test_every_fixed_command_is_reserved():
    assert set(cli.commands) == set(COMMANDS)


@pytest.mark.parametrize("value", ["all", "other, mine", "textbasket_mine"])
def test_a_disabled_plugin_is_not_imported(install, shell, monkeypatch, value):
    install("mine", SIZE)
    monkeypatch.setenv("TEXTBASKET_DISABLE_PLUGINS", value)
    assert shell("size", "in.csv").exit_code == 2
    assert "disabled" in shell("plugins").stdout
    assert "plugin_mine" not in sys.modules


def test_nothing_is_loaded_from_the_working_folder(install, tmp_path, monkeypatch):
    install("mine", SIZE)
    monkeypatch.chdir(tmp_path / "site")
    assert not hasattr(tb, "size")


@pytest.mark.parametrize(
    "arguments", ["--plugin json.py size in.csv", "size in.csv --plugin=json.py"]
)
def test_a_single_file(shell, save, arguments):
    save("json.py", "from typing import *\nfrom textbasket import *\n" + SIZE)
    assert shell("size", "in.csv").exit_code == 2
    assert shell(*arguments.split()).stdout == "baskets\n3\n"
    assert hasattr(sys.modules["json"], "dumps")


def test_a_file_that_is_loaded_again_replaces_itself(save, caplog):
    for number in (1, 2):
        tb.load_plugin(
            save(
                "a.py",
                f"import textbasket\n@textbasket.stage\ndef n(source): return [{{'n': {number}}}]",
            )
        )
        assert tb.n([]).iat[0, 0] == number
    assert not caplog.text


def test_missing_and_broken_files(shell, save):
    assert shell("--plugin", "absent.py", "items", "in.csv").exit_code == 2
    ran = shell("--plugin", save("bad.py", "1 / 0"), "items", "in.csv", "-q")
    assert (ran.exit_code, ran.stderr.count("\n")) == (0, 1)
    assert "plugin bad" in ran.stderr


@pytest.mark.parametrize("name", ["rules", "run", "text", "note", "class", "../up", "9lives"])
def test_new_refuses_a_name_that_could_not_work(shell, tmp_path, name):
    assert shell("plugins", "new", name).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_new_overwrites_nothing(shell, save):
    mine = save("textbasket-a/README.md", "mine")
    assert shell("plugins", "new", "a").exit_code == 2
    assert mine.read_text() == "mine"
