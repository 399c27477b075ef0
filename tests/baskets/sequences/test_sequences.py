"""The stage as users meet it: sources, times, messages and output."""

import os
import signal
import threading
from datetime import timedelta

import pytest

import textbasket
from textbasket.baskets.sequences import search

VISITS = """customer,time,item
a,2024-01-01 09:00,printer
a,2024-01-01 17:00,paper
a,2024-01-02 18:00,ink
b,2024-01-31 09:00,printer
b,2024-03-01 09:00,ink
"""


def counts(source, **options):
    frame = textbasket.as_text(textbasket.sequences(source, **{"min_count": 1} | options))
    return dict(zip(frame["pattern"], frame["count"], strict=True))


def test_csv_shows_arrows_between_events(save, shell):
    path = save("in.csv", "customer,time,item\na,2,ink\na,1,printer\na,2,paper\n")
    result = shell("sequences", path, "--min-count", 1, "--min-length", 3)
    assert result.stdout.splitlines()[1].startswith('"printer → ink, paper",3,1,1')


@pytest.mark.parametrize(
    ("gap", "customers"), [("30d", 2), ("29d", 1), (timedelta(hours=33), 1), ("32h", 0), (1, 1)]
)
def test_gaps_are_inclusive(save, gap, customers):
    assert counts(save("in.csv", VISITS), max_gap=gap).get("printer → ink", 0) == customers


def test_a_gap_in_decimals_is_exact(save):
    path = save("in.csv", "customer,time,item\na,0.7,x\na,0.8,y\n")
    assert "x → y" in counts(path, max_gap="0.1t")


def test_a_window_is_one_event_dated_by_its_start(save):
    path = save("in.csv", VISITS)
    assert "paper, printer → ink" in counts(path, window="1d", max_gap="1d")
    assert counts(path, window="month")["ink, paper, printer"] == 1


def test_a_date_and_a_time_in_two_columns(save):
    path = save("in.csv", "customer,date,time,item\na,13/01/2024,10:00,y\na,13/01/2024,9:00,x\n")
    assert set(counts(path)) == {"x", "y", "x → y"}


def test_two_spellings_of_a_time_are_one_event(save):
    assert "x, y" in counts(save("in.csv", "customer,time,item\na,1,x\na,1.0,y\n"))


def test_lines_with_no_customer_or_time_are_counted(save, shell):
    text = "order,customer,time,item\n1,a,1,x\n2,,1,x\n3,,2,y\n4,b,,x\n5,a,2,y\n"
    result = shell("sequences", save("in.csv", text), "--min-count", 1, "--table", "thresholds")
    assert "2 lines with no customer; 1 line with no time" in result.stderr
    assert result.stdout.splitlines()[1].startswith("1,1,")


def test_the_median_wait_is_in_days(save):
    rules = textbasket.sequences(save("in.csv", VISITS), min_count=2, table="rules")
    assert list(rules["median_wait"]) == [(33 / 24 + 30) / 2]


def test_plain_strings_are_events_of_their_own():
    assert counts([["b", "a"], ["b", ["a", "c"]]], min_count=2) == {"a": 2, "b": 2, "b → a": 2}
    assert set(counts([["b", "a", "b"]], min_length=3)) == {"b → a → b"}


def test_a_basket_a_line_is_no_sequence_unless_the_user_says_so(save):
    path = save("in.dat", "2 1\n2 1 3\n")
    with pytest.raises(textbasket.DataError, match="--layout rows"):
        counts(path)
    assert counts(path, layout="rows")["2 → 1"] == 2


def test_single_item_events_draw_no_warning(save, shell):
    path = save("in.spmf", "1 -1 2 -1 -2\n" * 200)
    assert "one item" not in shell("sequences", path).stderr


@pytest.mark.parametrize(
    ("name", "text", "gap", "status", "says"),
    [
        ("in.spmf", "1 -1 2 -1 -2\n", "3d", 1, "no times"),
        ("in.csv", "customer,time,item\na,1,x\n", "3d", 1, "5t"),
        ("in.csv", VISITS, "3t", 2, "30d"),
        ("in.csv", VISITS, "soon", 2, "number of events"),
        ("in.csv", "order,time,item\n1,1,x\n", "1", 1, "--customer"),
        ("in.csv", "order,customer,item\n1,a,x\n", "1", 1, "--time"),
        ("in.csv", "order,customer,time,item\n1,,1,x\n", "1", 1, "no customer"),
    ],
)
def test_errors_name_the_fix(save, shell, name, text, gap, status, says):
    result = shell("sequences", save(name, text), "--max-gap", gap)
    assert (result.exit_code, says in result.stderr) == (status, True)


@pytest.mark.parametrize("table", ["sequences", "rules"])
@pytest.mark.parametrize("options", [["--min-count", 9, "--closed"], ["--where", "item=none"]])
def test_an_empty_result_says_what_to_loosen(save, shell, table, options):
    result = shell("sequences", save("in.csv", VISITS), "--table", table, *options)
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 1)
    assert ("Loosen --where" if "--where" in options else "Lower --min-count") in result.stderr


def test_each_group_has_its_own_customers():
    shop = textbasket.read_baskets(textbasket.sample_path("shop.csv"))
    options = {"min_support": "5%", "table": "rules"}
    grouped = textbasket.sequences(shop, by="store", **options)
    alone = textbasket.sequences(shop, where="store=Station", **options)
    part = grouped[grouped["store"] == "Station"].drop(columns="store")
    assert len(alone) and part.to_numpy().tolist() == alone.to_numpy().tolist()


def test_the_planted_rules_come_first():
    rules = textbasket.sequences(textbasket.sample_path("shop.csv"), table="rules", top=4)
    leaders = {"coffee beans", "compost", "dog lead", "tomato feed", "filter cartridges"}
    assert {item for event in rules["consequent"] for item in event} <= leaders
    assert len(rules) == 4


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c_ends_the_threads(monkeypatch):
    mine, workers = search.mine_tasks, []

    def interrupted(*arguments):
        if not workers:
            workers.append(threading.current_thread())
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return mine(*arguments)

    monkeypatch.setattr(search, "mine_tasks", interrupted)
    endless = [[str(number) for number in range(45)]]
    # A job that a script started in the background ignores the signal.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            textbasket.sequences(endless, min_count=1, min_length=50, jobs=1)
    finally:
        signal.signal(signal.SIGINT, previous)
    workers[0].join(60)
    assert not workers[0].is_alive()
