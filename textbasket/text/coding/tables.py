"""The tables of `code`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from textbasket.core.errors import LimitError
from textbasket.core.notes import counted, listed, note
from textbasket.reading.values.column import Column
from textbasket.text.analyses.concordance import Lines, aligned, in_context
from textbasket.text.analyses.shares import Units, of_the_others, share_columns
from textbasket.text.coding.coder import Coder
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.sparse_counts import Cells, count_cells
from textbasket.text.counting.tally import count_tally, summed
from textbasket.text.tables import labels, with_groups
from textbasket.text.words.ranks import distinct_rows
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens
from textbasket.uncertainty.fisher import holm
from textbasket.uncertainty.shares import Shares

_MOST_ROWS, _MOST_CELLS = 10_000_000, 500_000_000


def coding_tables(
    corpus: Corpus, words: Words, coder: Coder, by: str | None, width: int
) -> dict[str, Callable[[], pa.Table]]:
    groups = corpus.groups(by) if by else None
    if groups is not None and len(groups.values) * len(coder.codes) > _MOST_ROWS:
        raise LimitError(
            f"A row for each code in each of {len(groups.values):,} groups comes to more than "
            f"{_MOST_ROWS:,}. Use fewer groups."
        )
    parts, by_pattern = [], np.zeros((2, len(coder.patterns)), np.int64)
    for part, own in corpus.map_tokens(partial(_count, coder), words, "Coding"):
        parts.append(part)
        by_pattern += own
    sizes = np.concatenate([np.diff(part.starts) for part in parts], dtype=np.int64)
    columns, counts = (
        np.concatenate([part[at] for part in parts], dtype=np.int32) for at in (1, 2)
    )
    cells = Cells(np.append(0, np.cumsum(sizes)), columns, counts)
    _note_coverage(coder, sizes, by_pattern[0])
    found = _Coded(corpus, words, coder, groups, cells, by_pattern, width)
    tables = found.code, found.documents, found.matches, found.patterns, found.uncoded
    return {table.__name__: table for table in tables}


def _count(coder: Coder, tokens: Tokens) -> tuple[Cells, np.ndarray]:
    """Each document's count of each code; and each pattern's matches, and those that counted."""
    found, matched = coder.matches(tokens)
    firsts = np.searchsorted(found.firsts, tokens.firsts.astype(found.firsts.dtype))
    cells = count_cells(coder.code_of.take(found.queries), firsts, len(coder.codes))
    return cells.packed(), np.stack([matched, np.bincount(found.queries, minlength=len(matched))])


def _note_coverage(coder: Coder, codes_of_documents: np.ndarray, matched: np.ndarray) -> None:
    uncoded = int(np.count_nonzero(codes_of_documents == 0))
    note(
        f"Coded {counted(len(codes_of_documents) - uncoded, 'document')} by "
        f"{counted(len(coder.codes), 'code')}."
        + f" {uncoded:,} got none; --table uncoded has their terms."
        * bool(uncoded),
        public=True,
    )
    idle = coder.patterns.filter(matched == 0).unique().to_pylist()
    if idle and len(codes_of_documents):
        said = f"Nothing matches {counted(len(idle), 'pattern')}"
        advice = " A pattern with a comma is one phrase." * any("," in one for one in idle)
        note(f"{said}: {listed([*map(repr, idle[:5]), *idle[5:]])}.{advice}", public=f"{said}.")


@dataclass(frozen=True)
class _Coded:
    corpus: Corpus
    words: Words
    coder: Coder
    groups: Column | None
    cells: Cells
    """Documents x codes."""
    by_pattern: np.ndarray
    width: int

    @property
    def _names(self) -> pa.Array:
        return pa.array(self.coder.codes, pa.string())

    def code(self) -> pa.Table:
        groups, width = self.groups, len(self.coder.codes)
        if groups is None:
            groups = Column("", np.zeros(len(self.corpus), np.int32), pa.array([""]))
        size = len(groups.values)
        places = np.arange(size).repeat(width)
        rows = self.cells.spread(groups.codes) * width + self.cells.columns
        shares = self._shares(groups, places, rows)
        columns: dict[str, object] = {
            "code": labels(np.tile(np.arange(width), size), self._names),
            "documents": shares.hits,
            "count": summed(rows, self.cells.counts, len(places)),
        }
        columns |= share_columns(shares)
        if self.groups is not None:
            p_values = shares.p_against(of_the_others(shares, width))
            # Of two groups, each against the other is one test.
            adjusted = np.tile(holm(p_values[:width]), 2) if size == 2 else holm(p_values)
            alone = np.full(len(places), size < 2)
            columns["p_value"] = pa.array(p_values, mask=alone)
            columns["p_adjusted"] = pa.array(adjusted, mask=alone)
        return with_groups(self.groups, places, columns)

    def _shares(self, groups: Column, places: np.ndarray, rows: np.ndarray) -> Shares:
        """`places` has the group of each row of the table, and `rows` the row of each cell."""
        units = Units.of_pieces(self.corpus, groups)
        if units is None:
            documents = np.bincount(rows, minlength=len(places))
            return Shares.of_single_cases(documents, groups.counts()[places])
        keys, entries = distinct_rows(np.stack([self.cells.spread(units.of_documents), rows], 1))
        sums = units.sums(keys[:, 0], np.bincount(entries, minlength=len(keys)))
        totals = {name: summed(keys[:, 1], values, len(places)) for name, values in sums.items()}
        return units.shares(places, totals)

    def documents(self) -> pa.Table:
        codes, size = self.coder.codes, len(self.corpus)
        if len(codes) * size > _MOST_CELLS:
            raise LimitError(
                f"{counted(size, 'document')} by {counted(len(codes), 'code')} is more than "
                f"{_MOST_CELLS:,} cells. --table matches lists only what was found."
            )
        counts = np.zeros((len(codes), size), np.int64)
        counts[self.cells.columns, self.cells.spread(np.arange(size))] = self.cells.counts
        names = [f"code_{code}" if code == "doc" else code for code in codes]
        return self._by_document(np.arange(size), dict(zip(names, counts, strict=True)))

    def matches(self) -> pa.Table:
        work = partial(_in_context, self.coder, self.width)
        parts = list(self.corpus.map_tokens(work, self.words, "Searching"))
        found = np.concatenate([counts for counts, _ in parts])
        lines = pa.concat_tables([lines for _, lines in parts])
        entries = lines["entry"].to_numpy()
        patterns = self.coder.patterns.dictionary_encode()
        columns = {"code": labels(self.coder.code_of[entries], self._names)}
        columns |= {name: lines[name] for name in ("left", "match", "right")}
        columns["pattern"] = patterns.take(entries)
        table = self._by_document(np.arange(len(found)).repeat(found), columns)
        return aligned(table.take(np.argsort(self.coder.code_of[entries], kind="stable")))

    def _by_document(self, rows: np.ndarray, columns: dict[str, object]) -> pa.Table:
        places = rows if self.groups is None else self.groups.codes[rows]
        return with_groups(self.groups, places, {"doc": labels(rows, self.corpus.ids)} | columns)

    def patterns(self) -> pa.Table:
        matched, counted_ = self.by_pattern
        order = np.lexsort((-matched, -counted_, self.coder.code_of))
        columns = {"code": labels(self.coder.code_of, self._names), "pattern": self.coder.patterns}
        return pa.table(columns | {"count": counted_, "matched": matched}).take(order)

    def uncoded(self) -> pa.Table:
        has_code = (np.diff(self.cells.starts) > 0).astype(np.int32)
        tally = count_tally(self.corpus, self.words, groups=has_code)
        elsewhere = tally.per_phrase(tally.sums["documents"] * tally.groups)
        tally = tally.take(tally.groups == 0)
        tally = tally.take(np.argsort(-tally.counts, kind="stable"))
        term, word = tally.labelled("term")
        figures = {"count": tally.counts, "documents": tally.sums["documents"]}
        return pa.table(term | figures | {"coded_documents": elsewhere[tally.places]} | word)


def _in_context(coder: Coder, width: int, tokens: Tokens) -> Lines:
    found, _ = coder.matches(tokens)
    counts, lines = in_context(tokens, found.firsts, found.lasts, width)
    return counts, lines.append_column("entry", pa.array(found.queries))
