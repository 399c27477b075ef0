"""Names planted in a source must not reach a page."""

import pickle
import shlex
from itertools import cycle
from pathlib import Path

import pytest
from page_text import section, text_of

import textbasket as tb
from textbasket.core.notes import recording
from textbasket.reporting.categories import is_category

NAMES = ["Zofia Quarrie", "Ulrich Vexley", "Ottoline Yarwick"]
HEADERS = [
    "Kunde", "Contact", "Requester", "Submitted By", "Guest", "Ansprechpartner", "Nom", "Tenant",
    "氏名", "c7", "Party", "Source",
]  # fmt: skip
SAID = ["parcel arrived broken", "invoice charged twice", "password reset failed"]
GOODS = [("tea", "milk"), ("gin", "tonic"), ("bread", "jam")]
QUICK = ["--skip", "entities,topics"]


def tickets(header, values=NAMES):
    return f"text,{header}\n" + "".join(f"{SAID[n % 3]},{values[n % 3]}\n" for n in range(60))


def sales(header):
    return f"order,item,date,price,{header}\n" + "".join(
        f"{n},{item},2024-03-{n % 15 + 13},2.50,{NAMES[n % 3]}\n"
        for n in range(60)
        for item in GOODS[n % 3]
    )


def planted_in(path="x.html"):
    page = Path(path).read_text().casefold()
    return [word for name in NAMES for word in name.casefold().split() if word in page]


@pytest.mark.parametrize("header", HEADERS)
def test_a_report_does_not_group_by_people(save, shell, header):
    assert shell("report", save("t.csv", tickets(header)), *QUICK, "-o", "x.html").exit_code == 0
    assert not planted_in()
    assert "--by names a column" in section("x.html", "groups")


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Category", ["Late Delivery", "Billing Error", "Account Access"]),
        ("Ticket Type", ["post", "billing", "login"]),
        ("productCategory", ["post", "billing", "login"]),
        ("Abteilung", ["Versand", "Buchhaltung", "Technik"]),
        ("label", ["lost_card", "wrong_fee", "no_login"]),
        ("How did we do?", ["Positive", "Negative", "Neutral"]),
    ],
)
def test_a_report_groups_by_a_category(save, header, values):
    findings = tb.report(save("t.csv", tickets(header, values)), skip="entities,topics").finding
    assert findings.str.startswith(f"Most typical of {values[0]}:").any()


def test_by_shows_the_groups_that_it_names(save):
    report = tb.report(save("t.csv", tickets("Kunde")), by="Kunde", skip="entities,topics")
    assert report.finding.str.startswith(f"Most typical of {NAMES[0]}:").any()


@pytest.mark.parametrize(
    ("values", "plain"),
    [
        (["sci.med", "rec.autos", "sport"], True),
        (["Democratic", "Republican", "Whig", "Democratic-Republican"], True),
        (["anna_schmidt", "allen-p", "misc"], False),
        (["Schmidt, Anna", "J. Doe"], False),
    ],
)
def test_folders_are_categories_unless_they_look_like_people(values, plain):
    assert is_category("folder", values) is plain


@pytest.mark.parametrize(("header", "test"), list(zip(HEADERS, cycle(["={}", "!={}", "={}x"]))))
@pytest.mark.parametrize("kind", ["documents", "baskets"])
def test_a_condition_and_its_notes_name_nobody(save, shell, header, test, kind):
    content, stage = (tickets, "terms") if kind == "documents" else (sales, "items")
    where = header + test.format(NAMES[0])
    shell(stage, save("in.csv", content(header)), "--where", where, "-o", "x.html")
    assert not planted_in()
    assert "HIDDEN" in text_of("x.html", "pre")


@pytest.mark.parametrize(
    "where", ["item=tea", "date>=2024-03-20", "weekday=Monday", "price>2", "Store=Zofia Quarrie"]
)
def test_a_condition_on_what_is_plainly_no_person_is_shown(save, shell, where):
    shell("items", save("in.csv", sales("Store")), "--where", where, "-o", "x.html")
    assert where in text_of("x.html", "pre")


def test_the_target_of_keyness_is_hidden_too(save, shell):
    source = save("t.csv", tickets("Contact"))
    assert shell("keyness", source, f"--target=Contact={NAMES[0]}", "-o", "x.html").exit_code == 0
    assert not planted_in()


@pytest.mark.parametrize(
    "line",
    [
        "cluster -k 2 --customer Guest --per customer",
        "cluster -k 2 --basket Guest",
        "similar --customer Guest --window 1d",
        f"similar --customer Guest --per customer --to '{NAMES[0]}'",
        "recommend --customer Guest --window 1d --for more.csv",
    ],
)
def test_ids_that_are_made_of_customers_are_numbered(save, shell, line):
    stage, *options = shlex.split(line)
    source = save("in.csv", sales("Guest").replace("jam", "milk"))
    save("more.csv", "".join(sales("Guest").splitlines(keepends=True)[:2]))
    assert shell(stage, source, *options, "-o", "x.html").exit_code == 0
    assert not planted_in()
    assert "#1" in text_of("x.html", ".table")
    assert NAMES[0] in shell(stage, source, *options).stdout


def test_the_numbers_of_orders_are_shown(save, shell):
    shell("similar", save("in.csv", sales("Kunde")), "-o", "x.html")
    assert "#1" not in text_of("x.html")


DAMAGE = {
    "a title row": lambda text: f"Orders of {NAMES[0]}\n\n{text}",
    "a name for a price": lambda text: text.replace("2.50", NAMES[1], 1),
    "a name for a date": lambda text: text.replace("2024-03-13", NAMES[1], 2),
    "names for all dates": lambda text: text.replace("2024-03-", NAMES[1]),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_quoted_cell_stays_off_a_basket_report(save, shell, damage):
    done = shell("report", save("in.csv", damage(sales("Kunde"))), "-o", "x.html")
    assert done.exit_code == 0
    assert any(name in done.stderr for name in NAMES)
    assert not planted_in()
    assert "tonic" in section("x.html", "rules")


def test_a_quoted_cell_stays_off_a_corpus_report(save, shell):
    source = save("t.csv", f"Tickets of {NAMES[0]}\n\n" + tickets("date").replace("\n", ",x\n"))
    done = shell("report", source, *QUICK, "-o", "x.html")
    assert done.exit_code == 0 and NAMES[0] in done.stderr
    assert not planted_in()


def test_a_recipes_page_names_nobody(save, shell):
    save("s.csv", f"Orders of {NAMES[2]}\n\n" + sales("Guest"))
    save("t.csv", tickets("Requester"))
    recipe = f"""report = "x.html"
[steps.items]
source = "s.csv"
where = "Guest!={NAMES[0]}"
[steps.rules]
source = "s.csv"
where = "Guest={NAMES[1]}x"
[steps.report]
source = "t.csv"
where = "Requester!={NAMES[1]}"
skip = "entities,topics"
"""
    assert shell("run", save("r.toml", recipe)).exit_code == 0
    assert not planted_in()
    assert "40 lines outside --where" in text_of("x.html", "#about")


def test_a_plugin_leaks_only_what_it_calls_public(plugin, save, shell):
    plugin(f"""
def chatty(_):
    tb.note("The best customer is {NAMES[0]}.")
    tb.warn("{NAMES[1]} has left.")
    tb.note("Counted 3 customers.", public=True)
    tb.note("Dropped {NAMES[2]}.", public="Dropped one customer.")
def refusing(_):
    raise tb.DataError("No date for {NAMES[0]}.")
def explaining(_):
    raise tb.DataError("No date for {NAMES[0]}.", public="A date is missing.")
finds = dict(chatty=chatty, refusing=refusing, explaining=explaining)
finds["crashing"] = lambda _: dict()["{NAMES[1]}"]
@tb.hookimpl
def textbasket_sections():
    return [tb.Section(name, name, "baskets", find) for name, find in finds.items()]
""")
    done = shell("report", save("in.csv", sales("Kunde")), "-o", "x.html")
    assert all(name in done.stderr for name in NAMES)
    assert not planted_in()
    for shown in ("Counted 3 customers.", "Dropped one customer.", "gave 1 warning"):
        assert shown in text_of("x.html", "#about")
    assert "A date is missing." in section("x.html", "explaining")


def test_notes_and_errors_keep_their_wordings_between_processes():
    with recording() as notes:
        tb.note("Private.", public="Public.")
    for said in (notes[0], tb.DataError("Private.", public="Public.")):
        copy = pickle.loads(pickle.dumps(said))
        assert (str(copy), copy.public) == ("Private.", "Public.")


@pytest.mark.parametrize(
    "line",
    [
        "stats t.csv --keep Contact",
        "kwic t.csv --query * --keep Contact,text",
        "terms k.csv --by Kunde,text",
        "report k.csv --by Kunde,language --skip entities,topics",
        "items s.csv --by month,Guest --customer Guest",
        "items s.csv --where Guest~Zofia",
        "similar s.csv --keep Guest",
    ],
)
def test_keep_and_two_keys_name_nobody(save, shell, line):
    (
        save("t.csv", tickets("Contact")),
        save("k.csv", tickets("Kunde")),
        save("s.csv", sales("Guest")),
    )
    assert shell(*line.split(), "-o", "x.html").exit_code == 0
    assert not planted_in()


def test_a_kept_category_is_shown(save, shell):
    shell("stats", save("t.csv", tickets("Store")), "--keep", "store", "-o", "x.html")
    assert planted_in()
