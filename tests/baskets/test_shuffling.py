from hypothesis import given
from hypothesis import strategies as st

from textbasket.baskets.shuffling import _overlaps

IDS = [str(number) for number in range(5, 25)]


def ranges_of(ids):
    by_length = {size: [one for one in ids if len(one) == size] for size in set(map(len, ids))}
    return [(size, min(some), max(some)) for size, some in by_length.items()]


def holds(ranges, one):
    return any(len(one) == size and first <= one <= last for size, first, last in ranges)


@given(st.lists(st.lists(st.sampled_from(IDS), max_size=4), max_size=5))
def test_ids_move_only_where_the_ranges_of_two_shards_meet(shards):
    ranges = list(map(ranges_of, shards))
    shared = _overlaps(ranges)
    for one in IDS:
        assert holds(shared, one) == (sum(holds(own, one) for own in ranges) > 1)
