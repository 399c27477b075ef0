"""--by for any stage, on baskets or on documents. Declarations import this, so it stays light."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from textbasket.core.result import as_arrow

if TYPE_CHECKING:
    import pyarrow as pa

    from textbasket.baskets.baskets import Baskets
    from textbasket.text.corpus.corpus import Corpus

Read = TypeVar("Read", "Baskets", "Corpus")
_ONLY_TABLE = ""


def per_group(read: Read, by: str | None, work: Callable[[Read], object]) -> Any:
    """Do a stage's work for each group, and stack the tables with the group as first column.

    `read` is what `read_baskets` or `read_corpus` gave. `by` is a column, a period such as
    "month", or two of those with a comma; declare it as `by: textbasket.By = None`. `work(group)`
    is given one group's baskets or documents, and returns a table or a dict of tables. With no
    `by`, this is `work(read)`.

    A stage can return the result as it is. Notes made inside `work` would repeat for each group,
    so they are dropped: make them before or after. An error there names its group. A group may
    have returns and no baskets, so that the groups' revenue adds up to the total.

    Example:
      textbasket.per_group(baskets, "store", lambda store: [{"baskets": len(store)}])
    """
    from textbasket.baskets import grouping
    from textbasket.baskets.baskets import Baskets
    from textbasket.baskets.loading.loading import load_baskets
    from textbasket.reading.values.keys import keys_at
    from textbasket.reading.values.stacking import emptied, stacked

    if by is None:
        return work(read)

    def tables_of(group: Any) -> "dict[str, pa.Table]":
        given = work(group)
        named = given if isinstance(given, Mapping) else {_ONLY_TABLE: given}
        return {name: as_arrow(table) for name, table in named.items()}

    if isinstance(read, Baskets):
        baskets = load_baskets(read, {}, columns=[by])
        tables = grouping.per_group(baskets, by, tables_of, whole_ledger=True, pure=False)
    else:
        groups = read.groups(by)
        if not len(groups.values):
            return _only(
                emptied(tables_of(read), [key.name for key in keys_at(groups, groups.codes)])
            )
        tables = stacked(groups, lambda number: tables_of(read.subset(groups.codes == number)))
    return _only(tables)


def _only(tables: "Mapping[str, pa.Table]") -> object:
    return tables.get(_ONLY_TABLE, tables)
