import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from textbasket.writing.frames import to_frame

LISTS = st.lists(st.text("abc", max_size=2), max_size=4)


@given(st.lists(LISTS), st.integers(0, 3))
def test_a_list_column_holds_plain_lists_of_its_own(rows, first):
    kind = pa.list_(pa.dictionary(pa.int32(), pa.string()))
    cells = to_frame(pa.table({"items": pa.array(rows, kind)}).slice(first))["items"].tolist()
    assert cells == rows[first:]
    assert all(type(cell) is list for cell in cells)
    assert len(set(map(id, cells))) == len(cells)


@given(st.lists(st.none() | st.lists(LISTS, max_size=3)))
def test_patterns_are_lists_of_lists(rows):
    column = pa.array(rows, pa.list_(pa.list_(pa.string())))
    assert to_frame(pa.table({"pattern": column}))["pattern"].tolist() == rows
