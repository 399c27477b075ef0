"""Records that hold other records, or lists of them, as flat columns of text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import pyarrow as pa

from textbasket.core.errors import LimitError
from textbasket.reading.cells import (
    COLLECTION,
    DEEPEST,
    in_lists,
    texts_of,
    too_deep,
    whole_characters,
)
from textbasket.reading.names import header_key
from textbasket.reading.table import LIST_COLUMN
from textbasket.writing.cells import is_list

MOST_KEYS = 20_000
SPARSE_PART_RECORDS = 256
"""A part has an array for each key that it uses, so few records keep its cells few."""
_MANY_KEYS = 500
_ORDER_LINES = ("lineitems", "orderitems", "items", "lines", "products")
_SCALARS = frozenset([str, int, float, bool, type(None)])

Row = dict[str, object]


def holds_order_lines(column: pa.Field) -> bool:
    nested = is_list(column.type) and pa.types.is_struct(column.type.value_type)
    return nested and header_key(column.name) in _ORDER_LINES


@dataclass
class Keys:
    """The columns of some records. Inner keys are joined with dots, and an order's list of
    lines gives a row for each. A bare list is a row of items, and a bare string one of text."""

    source: str
    kinds: dict[str, set[type]] = field(default_factory=dict)
    """The types of each column's values, in order of first appearance."""
    unopened: set[str] = field(default_factory=set)
    """Objects whose keys are data, such as votes by user. Each stays one column of JSON."""
    made_up: set[str] = field(default_factory=set)
    """The columns whose names are not, letter for letter, a key of the record itself."""
    has_lines: bool = False
    has_bare_values: bool = False
    most_in_a_row: int = 0

    @property
    def are_sparse(self) -> bool:
        """There are many, and a record has few of them."""
        return len(self.kinds) > max(_MANY_KEYS, 10 * self.most_in_a_row)

    def learn(self, record: object) -> list[Row]:
        """Take in a record's keys, and give its rows."""
        rows = self.rows(record)
        if isinstance(record, dict) and record.keys() != rows[0].keys():
            self.made_up |= rows[0].keys() - record.keys()
        for row in rows:
            self.most_in_a_row = max(self.most_in_a_row, len(row))
            for name, value in row.items():
                if name in self.kinds:
                    self.kinds[name].add(type(value))
                else:
                    self.kinds[name] = {type(value)}
        while len(self.kinds) > MOST_KEYS:
            self._close_widest()
        return rows

    def _close_widest(self) -> None:
        inner = Counter(name.partition(".")[0] for name in self.kinds if "." in name)
        widest, count = max(inner.items(), key=lambda pair: pair[1], default=("", 0))
        if count < MOST_KEYS // 10 or widest in self.unopened:
            raise LimitError(
                f"{self.source} has more than {MOST_KEYS:,} different keys, and each would be a "
                'column. Write such names as values, as in {"items": ["tea", "jam"]}.'
            )
        self.unopened.add(widest)
        self.kinds = {k: v for k, v in self.kinds.items() if not k.startswith(f"{widest}.")}
        self.kinds[widest] = {dict}
        self.made_up &= self.kinds.keys()

    def rows(self, record: object) -> list[Row]:
        if not isinstance(record, dict | Mapping):
            self.has_bare_values = True
            return [{"text" if isinstance(record, str | bytes) else LIST_COLUMN: record}]
        flat = self._dotted(record, "", 0)
        for key, value in flat.items():
            if isinstance(value, list) and header_key(key) in _ORDER_LINES:
                lines = [self._dotted(one, f"{key}.", 1) for one in value if _is_record(one)]
                if lines and key not in self.unopened:
                    self.has_lines = True
                    del flat[key]
                    return [flat | line for line in lines]
        return [flat]

    def _dotted(self, record: Mapping[object, object], prefix: str, depth: int) -> Row:
        if depth > DEEPEST:
            raise too_deep(self.source)
        flat: Row = {}
        for key, value in record.items():
            name = _column_name(prefix, key)
            if type(value) in _SCALARS or not isinstance(value, Mapping) or name in self.unopened:
                flat[name] = value
            else:
                flat |= self._dotted(value, f"{name}.", depth + 1)
        return flat

    def holds_lists(self, name: str) -> bool:
        kinds = self.kinds[name]
        return not kinds <= _SCALARS and any(issubclass(kind, COLLECTION) for kind in kinds)

    def columns(self, rows: Sequence[Row], names: Iterable[str]) -> dict[str, pa.Array]:
        """A column that has a list anywhere has lists in these rows too."""
        used = set[str]().union(*rows) if self.are_sparse else self.kinds
        blank = pa.nulls(len(rows), pa.string())
        texts = {
            name: texts_of([row.get(name) for row in rows]) if name in used else blank
            for name in names
        }
        return {
            name: in_lists(array) if self.holds_lists(name) else array
            for name, array in texts.items()
        }


def _is_record(value: object) -> bool:
    return type(value) not in _SCALARS and isinstance(value, Mapping)


@lru_cache(maxsize=4096, typed=True)
def _column_name(prefix: str, key: object) -> str:
    return prefix + (" ".join(whole_characters(str(key)).split()) or "(blank)")
