import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import textbasket as tb
from textbasket.baskets.planning.plan import Plan
from textbasket.samples import SAMPLES
from textbasket.text.words import tokens


@pytest.fixture
def recipe(save, tmp_path):
    """Write a recipe beside the samples, in a folder that is not the working one."""
    (tmp_path / "work").mkdir()
    for sample in SAMPLES:
        shutil.copy(tb.sample_path(sample), tmp_path / "work")
    return lambda text: save("work/r.toml", text)


def count_calls(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)

    def counting(*given, **named):
        calls.append(name)
        return real(*given, **named)

    monkeypatch.setattr(owner, name, counting)
    return calls


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(".toml")])
def test_each_sample_recipe_finds_something(recipe, name):
    assert all(map(len, tb.run_recipe(Path("work", name)).values()))


def test_baskets_are_read_once_and_give_what_the_commands_give(recipe, shell, monkeypatch):
    reads = count_calls(monkeypatch, Plan, "read")
    tb.run_recipe(
        recipe("""source = "shop.csv"
        options = {exclude = ["milk"], min-count = 30}
        steps.rules = {output = "out/rules.csv"}
        steps.items = {by = "store", output = "out/items.csv"}
        steps.sequences = {max_length = 2, output = "out/sequences.csv"}
        steps.similar = {per = "customer", to = "C292", output = "out/similar.csv"}""")
    )
    assert len(reads) == 1
    for command in (
        "rules --min-count 30",
        "items --by store",
        "sequences --min-count 30 --max-length 2",
        "similar --per customer --to C292",
    ):
        alone = shell(*command.split(), "work/shop.csv", "--exclude", "milk").stdout
        assert Path("work/out", command.split()[0] + ".csv").read_text() == alone


def test_documents_are_tokenised_once(recipe, monkeypatch):
    calls = count_calls(monkeypatch, tokens, "tokenize")
    tb.run_recipe(
        recipe('source = "news.jsonl"\nsteps = {terms={}, tfidf={}, ngrams={}, similar={}}')
    )
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("name", "source", "where"),
    [("terms", "news.jsonl", "label=food"), ("items", "shop.csv", "store=Riverside")],
)
def test_one_steps_options_do_not_leak_into_the_next(recipe, name, source, where):
    tables = tb.run_recipe(
        recipe(f"""source = "{source}"
        steps.some = {{stage = "{name}", where = "{where}"}}
        steps.again = {{stage = "{name}", where = "{where}"}}
        steps.all = {{stage = "{name}"}}""")
    )
    stage = tb.find_stage(name)
    assert tables["some"].equals(tables["again"])
    assert tables["some"].equals(stage(f"work/{source}", where=where))
    assert tables["all"].equals(stage(f"work/{source}"))


def test_a_step_reads_an_earlier_table_or_file(recipe):
    tables = tb.run_recipe(
        recipe("""source = "news.jsonl"
        options = {where = "label=food"}
        steps.tokens = {top = 200}
        steps.items = {source = "@tokens", basket = "doc", item = "token", output = "i.csv"}
        steps.a = {stage = "items", source = "@items.summary", layout = "attributes"}
        steps.b = {stage = "terms", source = "i.csv", text = "item", where = []}""")
    )
    words = tb.tokens("work/news.jsonl", where="label=food", top=200)
    assert tables["items"].equals(tb.items(words, basket="doc", item="token"))
    assert "lines=200" in set(tables["a"]["item"])
    assert set(tables["b"]["term"]) == set(words["token"])


def test_paths_in_options_are_relative_to_the_recipe(recipe, save):
    save("work/a.txt", "the cat said hello")
    save("work/stop.txt", "cat")
    save("stop.txt", "hello")
    tables = tb.run_recipe(
        recipe("""source = "*.txt"
        steps.a = {stage = "terms", stopwords = "stop.txt", extra_stopwords = "said"}
        steps.b = {stage = "terms", stopwords = "none", extra_stopwords = ["stop.txt"]}""")
    )
    assert set(tables["a"]["term"]) == {"the", "hello"}
    assert set(tables["b"]["term"]) == {"the", "hello", "said"}


@pytest.mark.parametrize(
    ("last", "status", "message"),
    [
        ("[steps.rulez]", 2, "step rulez: .*Did you mean 'rules'"),
        ("[steps.rules]\nmin_suport = 0.1", 2, "Did you mean 'min_support'"),
        ("[steps.rules]\nouput = 'a.csv'", 2, "Did you mean 'output'"),
        ("[steps.rules]\nmin_support = 7", 2, "a share"),
        ("[steps.rules]\nsource = '@itms'", 2, "Did you mean 'items'"),
        ("[steps.rules]\nsource = '@rules'", 2, "No step before"),
        ("[steps.rules]\nsource = '@items.sumary'", 2, "Did you mean 'summary'"),
        ("[steps.rules]\nsource = 'shap.csv'", 1, "Did you mean 'shop.csv'"),
        ("[steps.rules]\ncatalog = 'absent.csv'", 1, "No file matches"),
        ("[steps.rules]\noutput = 'shop.csv'", 2, "also an input"),
        ("[steps.rules]\noutput = 'new/../shop.csv'", 2, "also an input"),
        ("[steps.rules]\noutput = 'r.toml'\nformat = 'csv'", 2, "also an input"),
        ("[steps.rules]\noutput = 'out/../out/items.csv'", 2, "step items writes"),
        ("[steps.rules]\noutput = 'shop.csv/a.csv'", 1, "not a folder"),
        ("[steps.rules]\noutput = 'a.doc'", 2, "which format"),
        ("[steps.rules]\noutput = 7", 2, "path in quotes"),
        ("[steps.rules]\nmeasure = ['jacard']", 2, "Did you mean 'jaccard'"),
        ("[steps.terms]\ntokenizer = 'spacey'", 2, "Did you mean 'spacy'"),
        ("[steps.terms]\nsource = '.'", 2, "inside the source"),
        ("[steps.rules]\nplugin = 'a.py'", 2, "'plugin' is unknown"),
        ("[options]\nexclud = 'a'", 2, "Did you mean 'exclude'"),
        ("[[step]]", 2, "Did you mean 'steps'"),
        ("[steps.a]\n[steps.b]", 2, "(?s)step a: .*step b: "),
        ("oops", 2, "line 4"),
    ],
)
def test_faults_are_found_before_any_work(recipe, shell, last, status, message):
    ran = shell(
        "run", recipe(f'source = "shop.csv"\n[steps.items]\noutput = "out/items.csv"\n{last}\n')
    )
    assert ran.exit_code == status
    assert re.search(message, ran.stderr)
    assert not Path("work/out").exists()


def test_a_later_steps_source_is_not_overwritten_by_accident(recipe):
    text = """steps.items = {source = "shop.csv", output = "news.jsonl"}
    steps.terms = {source = "*.jsonl"}"""
    with pytest.raises(tb.UsageError, match="also an input"):
        tb.run_recipe(recipe(text))


def test_a_fault_in_the_data_names_its_step(recipe):
    text = 'source = "shop.csv"\nsteps.items = {output = "a.csv"}\nsteps.rules = {by = "town"}'
    with pytest.raises(tb.DataError, match=r"step rules: .*town"):
        tb.run_recipe(recipe(text))
    assert len(pd.read_csv("work/a.csv")) == 80


def test_steps_without_output_are_printed_and_check_runs_nothing(recipe, shell):
    one = 'source = "shop.csv"\nsteps.items = {top = 1}\n'
    assert (
        shell("run", recipe(one), "-q").output == shell("items", "work/shop.csv", "--top=1").stdout
    )
    both = recipe(one + "steps.rules = {top = 1}")
    assert re.match(r"(?s)items\n.*milk.*\n\nrules\n", shell("run", both).stdout)
    checked = shell("run", both, "--check")
    assert (checked.exit_code, checked.stdout) == (0, "")


def test_a_steps_count_wins_over_a_shared_support(save):
    save("shop.csv", tb.sample_path("shop.csv").read_bytes())
    recipe = 'source = "shop.csv"\n[options]\nmin_support = 0.5\n[steps.cooccur]\nmin_count = 100\n'
    assert 100 <= tb.run_recipe(save("a.toml", recipe))["cooccur"]["count"].min() < 200


def test_a_recipe_nested_too_deeply_is_refused(save):
    with pytest.raises(tb.UsageError, match="is not TOML"):
        tb.run_recipe(save("deep.toml", "a = " + "[" * 5000 + "]" * 5000))


@pytest.mark.parametrize("measure", ["revenue", "adjusted_lift"])
def test_a_measure_that_the_stage_works_out_itself(recipe, measure):
    path = recipe(f'source = "shop.csv"\n[steps.cooccur]\nmeasure = "{measure}"\n')
    assert measure in tb.run_recipe(path)["cooccur"]
