"""Write shop.csv and shop_catalog.csv: a year of receipts from a made-up shop.

The patterns in RULES and SEQUENCES are planted on purpose, so that what a miner finds can be
checked. The generator is seeded and writes the same bytes on every run.
"""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple


class Rule(NamedTuple):
    """A share of baskets is given the antecedent. Any basket with it may gain the consequent."""

    antecedent: tuple[str, ...]
    consequent: str
    share: float
    probability: float


class Journey(NamedTuple):
    """Some customers buy these items in order, on separate visits, starting in given months."""

    items: tuple[str, ...]
    customers: int
    months: tuple[int, int]
    gap_days: tuple[int, int]


RULES = (
    Rule(("pasta", "tomato sauce"), "parmesan", 0.06, 0.75),
    Rule(("tortillas", "salsa"), "avocado", 0.035, 0.80),
    Rule(("rice", "curry paste"), "coconut milk", 0.03, 0.70),
    Rule(("burgers", "burger buns"), "ketchup", 0.025, 0.50),
    Rule(("gin",), "tonic water", 0.02, 0.85),
    Rule(("flour",), "yeast", 0.03, 0.60),
    Rule(("nappies",), "baby wipes", 0.02, 0.65),
    Rule(("shampoo",), "conditioner", 0.02, 0.45),
    Rule(("strawberries",), "cream", 0.0, 0.40),
    Rule(("tea",), "biscuits", 0.0, 0.30),
)
SEQUENCES = (
    Journey(("coffee grinder", "coffee beans"), 70, (1, 10), (14, 42)),
    Journey(("puppy food", "dog lead"), 50, (1, 10), (10, 35)),
    Journey(("seed tray", "compost", "tomato feed"), 60, (2, 4), (21, 49)),
    Journey(("water jug", "filter cartridges"), 45, (1, 9), (28, 63)),
)
FOLLOW_THROUGH = 0.85  # the chance of going on to each next step of a sequence

# department -> category -> item -> price
CATALOG = {
    "fresh": {
        "fruit": {"bananas": 1.10, "apples": 2.10, "oranges": 2.30, "strawberries": 2.90,
                  "avocado": 1.15, "lemons": 0.95},
        "vegetables": {"potatoes": 1.60, "onions": 1.05, "carrots": 0.75, "tomatoes": 1.45,
                       "lettuce": 0.90, "mushrooms": 1.35},
        "dairy and eggs": {"milk": 1.35, "eggs": 2.45, "butter": 2.30, "cheddar": 3.40,
                           "yoghurt": 1.50, "parmesan": 3.80, "cream": 1.55},
        "meat and fish": {"chicken": 4.90, "bacon": 2.85, "sausages": 3.10, "burgers": 3.95,
                          "salmon": 5.40},
        "bakery": {"bread": 1.55, "croissants": 2.00, "burger buns": 1.40, "tortillas": 1.50,
                   "mince pies": 2.50},
    },
    "grocery": {
        "staples": {"pasta": 1.10, "rice": 1.80, "cereal": 2.70, "olive oil": 6.50},
        "tins and sauces": {"tomato sauce": 1.70, "baked beans": 0.95, "soup": 1.30,
                            "salsa": 1.85, "curry paste": 2.20, "coconut milk": 1.40,
                            "ketchup": 2.25},
        "baking": {"flour": 1.30, "yeast": 1.15, "sugar": 1.20},
        "snacks": {"chocolate": 1.65, "crisps": 1.75, "biscuits": 1.25},
        "frozen": {"ice cream": 3.30, "pizza": 3.20, "peas": 1.45},
    },
    "drinks": {
        "hot drinks": {"tea": 2.40, "instant coffee": 3.90, "coffee beans": 5.80},
        "soft drinks": {"orange juice": 2.10, "cola": 1.85, "tonic water": 1.20},
        "alcohol": {"beer": 5.50, "red wine": 7.95, "white wine": 7.50, "gin": 18.00},
    },
    "household": {
        "cleaning": {"toilet roll": 3.75, "washing-up liquid": 1.50, "laundry powder": 5.60,
                     "bin bags": 2.00},
        "kitchenware": {"coffee grinder": 24.00, "water jug": 16.00, "filter cartridges": 11.50},
        "garden": {"seed tray": 2.75, "compost": 5.95, "tomato feed": 4.25, "charcoal": 6.50},
        "pets": {"cat food": 4.40, "puppy food": 6.20, "dog lead": 9.50},
    },
    "personal care": {
        "toiletries": {"toothpaste": 2.20, "soap": 1.30, "shampoo": 2.95, "conditioner": 2.95,
                       "sun cream": 6.75},
        "baby": {"nappies": 6.90, "baby wipes": 1.25},
    },
}  # fmt: skip
PRICES = {
    item: price
    for categories in CATALOG.values()
    for items in categories.values()
    for item, price in items.items()
}
# Popularity falls with rank: these first, then the rest in random order, then the planted items.
BEST_SELLERS = (
    "milk", "bread", "bananas", "eggs", "potatoes", "cheddar", "apples", "chicken", "chocolate",
    "tomatoes", "tea", "butter", "onions", "crisps", "strawberries", "pasta", "yoghurt", "beer",
    "ice cream", "soup", "rice", "toilet roll", "biscuits", "tomato sauce",
)  # fmt: skip
# item -> (the month in which it sells best, how sharply)
SEASONS = {
    "strawberries": (6, 1.2),
    "ice cream": (7, 1.0),
    "charcoal": (7, 2.0),
    "sun cream": (7, 2.0),
    "soup": (1, 0.9),
    "oranges": (1, 0.5),
    "mince pies": (12, 3.0),
}

SEED = 2025
YEAR = 2025
CUSTOMERS = 520
ORDINARY_VISITS = 2450  # sequences and returns add their own receipts
ANONYMOUS = 0.18  # of ordinary visits, which makes about 15% of all receipts
RETURNED = 0.01  # of lines
STORES = {"High Street": 5, "Riverside": 3, "Station": 2}
WEEKDAYS = (0.8, 0.8, 0.9, 1.0, 1.3, 1.6, 0.7)  # from Monday
MONTHS = (0.85, 0.9, 0.95, 1.0, 1.0, 1.05, 1.05, 0.9, 1.0, 1.0, 1.05, 1.3)
HOURS = {8: 2, 9: 3, 10: 4, 11: 5, 12: 7, 13: 6, 14: 4, 15: 4, 16: 6, 17: 9, 18: 8, 19: 4}
GROWTH = 0.2  # in visits over the year


@dataclass
class Receipt:
    time: datetime
    store: str
    customer: str
    quantities: dict[str, int]


class Shop:
    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        self.customers = [f"C{number:03}" for number in range(1, CUSTOMERS + 1)]
        self.visit_rates = [rng.lognormvariate(0, 0.8) for _ in self.customers]
        self.home_store = {customer: self.any_store() for customer in self.customers}
        planted = {item for rule in RULES for item in (*rule.antecedent, rule.consequent)}
        self.rare = {item for journey in SEQUENCES for item in journey.items}
        rest = [item for item in PRICES if item not in BEST_SELLERS]
        rng.shuffle(rest)
        rest.sort(key=lambda item: (item in self.rare, item in planted))
        self.items = [*BEST_SELLERS, *rest]
        self.popularity = {month: self.item_weights(month) for month in range(1, 13)}

    def item_weights(self, month: int) -> list[float]:
        weights = []
        for rank, item in enumerate(self.items, 1):
            peak, sharpness = SEASONS.get(item, (1, 0.0))
            season = math.exp(sharpness * math.cos((month - peak) * math.tau / 12))
            weights.append(season * (0.2 if item in self.rare else 1.0) / (rank + 2))
        return weights

    def any_store(self) -> str:
        return self.rng.choices(list(STORES), list(STORES.values()))[0]

    def moment(self, day: date) -> datetime:
        hour = self.rng.choices(list(HOURS), list(HOURS.values()))[0]
        return datetime.combine(day, time(hour, self.rng.randrange(60)))

    def visit(self, day: date, customer: str, *wanted: str) -> Receipt:
        rng = self.rng
        size = math.ceil(rng.gammavariate(2.5, 1.6))
        basket = [*wanted, *rng.choices(self.items, self.popularity[day.month], k=size)]
        for rule in RULES:
            if rng.random() < rule.share:
                basket.extend(rule.antecedent)
            if set(rule.antecedent) <= set(basket) and rng.random() < rule.probability:
                basket.append(rule.consequent)
        rng.shuffle(basket)
        quantities = {
            item: 1 if PRICES[item] > 6 else rng.choices((1, 2, 3, 4), (75, 18, 5, 2))[0]
            for item in basket
        }
        store = self.home_store[customer] if customer and rng.random() < 0.8 else self.any_store()
        return Receipt(self.moment(day), store, customer, quantities)

    def ordinary_visits(self, days: Sequence[date]) -> Iterator[Receipt]:
        rng = self.rng
        for day in rng.choices(days, [footfall(day) for day in days], k=ORDINARY_VISITS):
            customer = rng.choices(self.customers, self.visit_rates)[0]
            yield self.visit(day, "" if rng.random() < ANONYMOUS else customer)

    def day_between(self, first: date, last: date) -> date:
        days = days_between(first, last)
        return self.rng.choices(days, [footfall(day) for day in days])[0]

    def journey_visits(self, journey: Journey) -> Iterator[Receipt]:
        first, last = journey.months
        soonest, latest = map(timedelta, journey.gap_days)
        for customer in self.rng.sample(self.customers, journey.customers):
            day = self.day_between(date(YEAR, first, 1), date(YEAR, last, 28))
            for item in journey.items:
                yield self.visit(day, customer, item)
                if self.rng.random() >= FOLLOW_THROUGH:
                    break
                day = self.day_between(day + soonest, day + latest)

    def returns(self, sales: Iterable[Receipt]) -> Iterator[Receipt]:
        for sale in sales:
            for item in sale.quantities:
                if self.rng.random() < RETURNED:
                    day = sale.time.date()
                    day = self.day_between(day + timedelta(1), day + timedelta(7))
                    yield Receipt(self.moment(day), sale.store, sale.customer, {item: -1})

    def receipts(self) -> list[Receipt]:
        sales = list(self.ordinary_visits(days_between(date(YEAR, 1, 1), date(YEAR, 12, 31))))
        for journey in SEQUENCES:
            sales.extend(self.journey_visits(journey))
        receipts = [*sales, *self.returns(sales)]
        return sorted((r for r in receipts if r.time.year == YEAR), key=lambda r: r.time)


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]


def footfall(day: date) -> float:
    """How busy the shop is on a day, relative to other days."""
    trend = 1 + GROWTH * (day - date(YEAR, 1, 1)).days / 365
    return WEEKDAYS[day.weekday()] * MONTHS[day.month - 1] * trend


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def main() -> None:
    folder = Path(__file__).parent
    lines = (
        (
            f"R{number:04}",
            f"{receipt.time:%Y-%m-%d %H:%M}",
            receipt.store,
            receipt.customer,
            item,
            quantity,
            f"{PRICES[item]:.2f}",
        )
        for number, receipt in enumerate(Shop(SEED).receipts(), 1)
        for item, quantity in receipt.quantities.items()
    )
    header = ("receipt", "time", "store", "customer", "item", "quantity", "price")
    write_csv(folder / "shop.csv", header, lines)
    products = (
        (item, category, department)
        for department, categories in CATALOG.items()
        for category, items in categories.items()
        for item in items
    )
    write_csv(folder / "shop_catalog.csv", ("item", "category", "department"), products)


if __name__ == "__main__":
    main()
