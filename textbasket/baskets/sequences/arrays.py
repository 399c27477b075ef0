"""The arrays that the kernels of the search work on.

A *token* is one purchase, event << 32 | item, so tokens rise through the whole database. A
pattern is a list of *codes*, 2 * item + OPENS for an item that opens an event and 2 * item for
one that joins the event before it. An *occurrence* is a place where a match of a pattern ends.
"""

from typing import NamedTuple

import numpy as np

OPENS = 1
LOW = (1 << 32) - 1
SENTINEL = np.iinfo(np.int64).max

# An occurrence: its token's place, its event, the latest event that such a match can start at,
# and the customer's last event, which also serves to tell customers apart.
PLACE, EVENT, START, FINAL = range(4)
# A row of the tree: its parent's pattern plus one code.
TREE_FIELDS = 5
PARENT, CODE, COUNT, LENGTH, IS_RESULT = range(TREE_FIELDS)
FRAME_FIELDS = 11


class Database(NamedTuple):
    tokens: np.ndarray
    """Of frequent items only, and then SENTINEL."""
    item_offsets: np.ndarray
    item_places: np.ndarray
    """Each item's places in `tokens`."""
    counts: np.ndarray
    """By item; 0 for one that is not to begin a pattern."""
    finals: np.ndarray
    """By event, as are the rest: its customer's last event."""
    gap_last: np.ndarray
    """The last event that may come next in a match."""
    span_last: np.ndarray
    """The last event of a match that starts here."""
    times: np.ndarray
    """Empty unless waits are wanted."""
    event_offsets: np.ndarray
    """Where its tokens start. This and the next two are empty unless patterns are to be closed."""
    firsts: np.ndarray
    gap_first: np.ndarray


class Goal(NamedTuple):
    min_count: int
    min_length: int
    max_length: int
    limit: int
    closed: bool
    new_items: bool
    has_gap: bool
    has_span: bool
    first_match_only: bool
    """With no gap, no span and one item an event, later matches add nothing."""
    longest_history: int


class Space(NamedTuple):
    """One thread's working memory. The arrays up to `votes` grow on demand."""

    tree: np.ndarray
    waits: np.ndarray
    """By row of the tree."""
    frames: np.ndarray
    """By length, for the patterns on the way to the current one."""
    path: np.ndarray
    """The current pattern."""
    subpatterns: np.ndarray
    children: np.ndarray
    occurrences: np.ndarray
    tokens: np.ndarray
    """A stack of projected databases."""
    starts: np.ndarray
    votes: np.ndarray
    tally: np.ndarray
    """By code: occurrences << 32 | customers. All zero between patterns, as is `cursors`."""
    cursors: np.ndarray
    seen: np.ndarray
    """By code: a stamp of the pass and the customer that last met it, so never cleared."""
    touched: np.ndarray
    customer_waits: np.ndarray
    dice: np.ndarray
    """For a random walk, a number from 0 to 1 for each step. Empty for a whole search."""
    clock: np.ndarray
    """One number: the last stamp given out."""
    needs: np.ndarray
    """The sizes that the growing arrays must have before the search can go on."""


TREE, WAITS, FRAMES, PATH, SUBPATTERNS, CHILDREN, OCCURRENCES, TOKENS, STARTS, VOTES = range(10)
