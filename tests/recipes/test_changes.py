"""Another source, --set and dated outputs."""

from datetime import date
from pathlib import Path

import pytest

import textbasket as tb

RECIPE = """source = "last.csv"
[steps.items]
top = 1
output = "out/{date}/items-{date:%Y}.csv"
[steps.itemsets]
min_support = 0.9
"""


@pytest.fixture
def recipe(save):
    save("next.csv", "order,item\n1,tea\n1,jam\n2,tea\n2,rye\n")
    return save("kept/weekly.toml", RECIPE)


def test_next_weeks_file_with_other_settings(recipe, shell):
    done = shell("run", recipe, "next.csv", "--set", "top=2", "--set", "itemsets.min-count=1")
    assert done.stdout.splitlines()[1:] == ["tea,1,2,1", "jam,1,1,0.5"]
    written = Path(f"kept/out/{date.today()}/items-{date.today().year}.csv")
    assert len(written.read_text().splitlines()) == 3


def test_from_python_and_with_lists(recipe, shell):
    tables = tb.run_recipe(recipe, Path("next.csv"), set={"exclude": ["tea", "jam"]})
    assert list(tables["items"]["item"]) == ["rye"]
    settings = ("source=next.csv", "exclude=tea", "exclude=rye", "items.output=here.csv")
    shell("run", recipe, *(f"--set={one}" for one in settings))
    assert Path("here.csv").read_text().splitlines()[1:] == ["jam,1,1"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [("item.top=1", "Did you mean 'items'"), ("min_cont=1", "min_count"), ("top", "KEY=VALUE")],
)
def test_a_wrong_setting_runs_nothing(recipe, shell, setting, message):
    done = shell("run", recipe, "next.csv", "--set", setting)
    assert (done.exit_code, message in done.stderr) == (2, True)
    assert not Path("kept/out").exists()
