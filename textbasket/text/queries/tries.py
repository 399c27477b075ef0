"""Any number of globs and phrases, matched in one pass. Both are paths in a trie."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.text.words.characters import Utf8

_ABSENT = -1
_ANY_RUN, _ANY_ONE = b"*?"


class Trie(NamedTuple):
    """Node 0 is the root. Its edges are a hash table, keyed by a node and a symbol."""

    keys: np.ndarray
    children: np.ndarray
    first_path: np.ndarray
    """For each node, a path that ends there."""
    next_path: np.ndarray
    """For each path, another with the same end."""
    symbols: np.ndarray
    """For each node, the symbol that leads to it."""
    has_wildcard: np.ndarray
    """For each node, whether * or ? leads on."""
    has_child: np.ndarray


def trie_of(symbols: np.ndarray, bounds: np.ndarray) -> Trie:
    """Path p is `symbols[bounds[p] : bounds[p + 1]]`."""
    nodes = int(bounds[-1] - bounds[0]) + 1
    slots = 2 << nodes.bit_length()
    trie = Trie(
        keys=np.full(slots, _ABSENT, np.int64),
        children=np.full(slots, _ABSENT, np.int32),
        first_path=np.full(nodes, _ABSENT, np.int32),
        next_path=np.full(len(bounds) - 1, _ABSENT, np.int32),
        symbols=np.full(nodes, _ABSENT, np.int32),
        has_wildcard=np.zeros(nodes, bool),
        has_child=np.zeros(nodes, bool),
    )
    _add_paths(trie, symbols.astype(np.int32), bounds.astype(np.int64))
    return trie


def glob_trie(globs: pa.Array) -> Trie:
    text = Utf8.unscanned(globs)
    return trie_of(text.bytes, text.bounds)


def matching_globs(trie: Trie, texts: pa.Array) -> np.ndarray:
    """Two rows: each text, in order, once for each glob that fits it; and that glob."""
    text, nodes = Utf8.unscanned(texts), len(trie.symbols)
    active, seen = np.empty((2, nodes), np.int32), np.empty(nodes, np.int64)
    bounds, size = text.bounds.astype(np.int64), 2 * len(texts)
    while True:
        found = np.empty((2, size), np.int32)
        if (size := _match_globs(trie, text.bytes, bounds, active, seen, found)) <= found.shape[1]:
            return found[:, :size]


def matching_phrases(
    trie: Trie, ids: np.ndarray, firsts: np.ndarray, starts: np.ndarray, symbols: np.ndarray
) -> np.ndarray:
    """Two rows: the first token of each match, in order; and its path.

    Token t can stand for each of `symbols[starts[ids[t]] : starts[ids[t] + 1]]`. No match runs
    across one of `firsts`.
    """
    active, size = np.empty((2, len(trie.symbols)), np.int32), 2 * len(ids)
    text = ids.astype(np.int32), firsts.astype(np.int64), starts, symbols.astype(np.int32)
    while True:
        found = np.empty((2, size), np.int32)
        if (size := _match_phrases(trie, *text, active, found)) <= found.shape[1]:
            return found[:, :size]


@lean_helper
def _slot(keys: np.ndarray, node: int, symbol: int) -> int:
    """Where that edge is, or would be put."""
    key, mask = np.int64(node) << 32 | symbol, len(keys) - 1
    slot = ((np.int64(node) * 0x9E3779B1 + symbol) * 0x2545F491 >> 20) & mask
    while keys[slot] != key and keys[slot] != _ABSENT:
        slot = (slot + 1) & mask
    return int(slot)


@lean_helper
def _child(trie: Trie, node: int, symbol: int) -> int:
    return trie.children[_slot(trie.keys, node, symbol)]


@lean_helper
def _report(trie: Trie, node: int, place: int, found: np.ndarray, size: int) -> int:
    """Past the end of `found` it only counts, so that the caller can make room."""
    path = trie.first_path[node]
    while path != _ABSENT:
        if size < found.shape[1]:
            found[0, size], found[1, size] = place, path
        size += 1
        path = trie.next_path[path]
    return size


@lean_kernel
def _add_paths(trie: Trie, symbols: np.ndarray, bounds: np.ndarray) -> None:
    nodes = 1
    for path in range(len(bounds) - 1):
        node = 0
        for symbol in symbols[bounds[path] : bounds[path + 1]]:
            slot = _slot(trie.keys, node, symbol)
            if trie.keys[slot] == _ABSENT:
                trie.keys[slot], trie.children[slot] = np.int64(node) << 32 | symbol, nodes
                trie.symbols[nodes], trie.has_child[node] = symbol, True
                trie.has_wildcard[node] |= symbol in (_ANY_RUN, _ANY_ONE)
                nodes += 1
            node = trie.children[slot]
        trie.next_path[path], trie.first_path[node] = trie.first_path[node], path


@lean_helper
def _enter(
    trie: Trie, node: int, active: np.ndarray, count: int, seen: np.ndarray, stamp: int
) -> int:
    """Make a node active once, and with it any * that follows, since that may match nothing."""
    while node != _ABSENT and seen[node] != stamp:
        seen[node], active[count] = stamp, node
        count += 1
        node = _child(trie, node, _ANY_RUN) if trie.has_wildcard[node] else _ABSENT
    return count


@lean_kernel
def _match_globs(
    trie: Trie,
    text: np.ndarray,
    bounds: np.ndarray,
    active: np.ndarray,
    seen: np.ndarray,
    found: np.ndarray,
) -> int:
    size = stamp = 0
    seen[:] = 0
    for word in range(len(bounds) - 1):
        now, later = active[0], active[1]
        stamp += 1
        count = _enter(trie, 0, now, 0, seen, stamp)
        for byte in text[bounds[word] : bounds[word + 1]]:
            stamp += 1
            reached, continues = 0, byte & 0xC0 == 0x80
            for node in now[:count]:
                symbol = trie.symbols[node]
                if symbol == _ANY_RUN or (symbol == _ANY_ONE and continues):
                    reached = _enter(trie, node, later, reached, seen, stamp)
                if trie.has_wildcard[node] and not continues:
                    reached = _enter(
                        trie, _child(trie, node, _ANY_ONE), later, reached, seen, stamp
                    )
                if trie.has_child[node]:
                    reached = _enter(trie, _child(trie, node, byte), later, reached, seen, stamp)
            now, later, count = later, now, reached
            if not count:
                break
        for node in now[:count]:
            size = _report(trie, node, word, found, size)
    return size


@lean_kernel
def _match_phrases(
    trie: Trie,
    ids: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    symbols: np.ndarray,
    active: np.ndarray,
    found: np.ndarray,
) -> int:
    size = 0
    for document in range(len(firsts) - 1):
        end = firsts[document + 1]
        for first in range(firsts[document], end):
            if starts[ids[first]] == starts[ids[first] + 1]:
                continue
            now, count, token = 0, 1, first
            active[0, 0] = 0
            while count and token < end:
                reached = 0
                for at in range(starts[ids[token]], starts[ids[token] + 1]):
                    for place in range(count):
                        child = _child(trie, active[now, place], symbols[at])
                        if child != _ABSENT:
                            active[1 - now, reached] = child
                            reached += trie.has_child[child]
                            size = _report(trie, child, first, found, size)
                now, count, token = 1 - now, reached, token + 1
    return size
