import io

import pyarrow as pa
import pytest

import textbasket as tb
from textbasket.writing.display import shown
from textbasket.writing.terminal import write_readable


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("options", "wanted", "spared"),
    [
        ({}, ["lift", "adjusted_lift"], "leverage"),
        ({"measure": "revenue,missed"}, ["lift", "revenue", "missed"], "conviction"),
        ({"sort": "leverage"}, ["leverage"], "conviction"),
    ],
)
def test_a_narrow_terminal_keeps_the_columns_that_matter(monkeypatch, options, wanted, spared):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    table = tb.rules.run(tb.sample_path("shop.csv"), **options).table()
    write_readable(table, screen := Terminal(), 2)
    grid, _, hidden = screen.getvalue().decode().partition("Too wide to show")
    assert all(name in grid for name in wanted)
    assert spared in hidden and spared not in grid


def test_a_large_p_value_is_written_plainly():
    values = pa.chunked_array([[1.0, 0.31, 0.0012, 2e-9, 0.0]])
    assert shown("p_value", values) == ["1.0", "0.31", "0.0012", "2.0e-09", "<1e-300"]
