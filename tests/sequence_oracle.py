"""Sequential patterns by trying every match. A history is a list of (time, set of items)."""

from collections import defaultdict
from itertools import combinations, pairwise, product
from statistics import median


def _within(history, limit, first, last):
    """A limit is None, a number of events, or a time such as '3t'."""
    if isinstance(limit, str):
        return history[last][0] - history[first][0] <= float(limit[:-1])
    return limit is None or last - first <= limit


def _subsets(items):
    return [one for size in range(len(items)) for one in combinations(sorted(items), size + 1)]


def matches(histories, max_gap=None, max_span=None, new_items=False):
    """Each pattern's customers, and for each of those the events of every match."""
    found = defaultdict(lambda: defaultdict(list))
    for customer, history in enumerate(histories):
        for places in _subsets(range(len(history))):
            if not all(_within(history, max_gap, *pair) for pair in pairwise(places)):
                continue
            if not _within(history, max_span, places[0], places[-1]):
                continue
            for pattern in product(*(_subsets(history[place][1]) for place in places)):
                items = sum(pattern, ())
                if not new_items or len(set(items)) == len(items):
                    found[pattern][customer].append(places)
    return dict(found)


def _one_shorter(pattern):
    for place, event in enumerate(pattern):
        for item in event:
            rest = tuple(other for other in event if other != item)
            yield pattern[:place] + ((rest,) if rest else ()) + pattern[place + 1 :]


def patterns(histories, min_count, min_length=None, max_length=None, closed=False, **limits):
    found = matches(histories, **limits)
    absorbed = {
        shorter
        for pattern in (found if closed else ())
        for shorter in _one_shorter(pattern)
        if shorter in found and found[shorter].keys() <= found[pattern].keys()
    }
    return {
        pattern: len(customers)
        for pattern, customers in found.items()
        if len(customers) >= min_count
        and pattern not in absorbed
        and (min_length or 1) <= sum(map(len, pattern)) <= (max_length or 999)
    }


def rules(histories, min_count, min_confidence, **options):
    """(count, confidence, lift, median wait) by pattern."""
    limits = {name: options.get(name) for name in ("max_gap", "max_span", "new_items")}
    found, result = matches(histories, **limits), {}
    for pattern, count in patterns(histories, min_count, **options).items():
        if len(pattern) < 2 or (confidence := count / len(found[pattern[:-1]])) < min_confidence:
            continue
        waits = []
        for customer, ways in found[pattern].items():
            last, before = min((places[-1], places[-2]) for places in ways)
            waits.append(histories[customer][last][0] - histories[customer][before][0])
        lift = confidence * len(histories) / len(found[pattern[-1:]])
        result[pattern] = (count, confidence, lift, median(waits))
    return result
