"""Numbers and dates as people write them."""

import datetime
import math

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textbasket import DataError
from textbasket.reading.values.column import concatenate, encode
from textbasket.reading.values.numbers import parse_numbers, settle_decimal
from textbasket.reading.values.periods import periods
from textbasket.reading.values.times import parse_times


def numbers(texts, given=None, implied="point"):
    column = encode("price", pa.array(texts))
    decimal = settle_decimal([column], given, implied)
    return list(column.spread(parse_numbers(column, decimal, "in.csv"), math.nan))


def times(texts, date_format=None):
    return parse_times(encode("date", pa.array(texts)), date_format, "in.csv")


def moments(texts, date_format=None):
    epoch = datetime.datetime(1970, 1, 1)
    seconds = times(texts, date_format).per_row(local=True)
    return [epoch + datetime.timedelta(seconds=one) for one in seconds]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,234.50", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1'234.50", 1234.5),
        ("1,23,456.5", 123456.5),
        ("1.234.567", 1234567),
        ("0,125", 0.125),
        ("1.250", 1.25),
        (".5", 0.5),
        ("€ 3,50", 3.5),
        ("3.50 EUR", 3.5),
        ("US$4", 4),
        ("-$4.50", -4.5),
        ("$-4.50", -4.5),
        ("(2.00)", -2),
        ("2-", -2),
        ("−2", -2),
        ("5,-", 5),
        ("１２", 12),
        ("1.2e+03", 1200),
        ("4 kg", 4),
    ],
)
def test_numbers(text, value):
    assert numbers([text]) == [value]


@given(st.lists(st.lists(st.text("ab1é", min_size=1, max_size=3), min_size=1), min_size=2))
def test_many_values_are_merged_like_few(parts):
    texts = [text for part in parts for text in part]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("textbasket.reading.values.column._TEXTS_WORTH_BUCKETS", 0)
        column = concatenate([encode("id", pa.array(part)) for part in parts])
    assert column.labels().to_pylist() == texts
    assert column.values.to_pylist() == list(dict.fromkeys(texts))


def test_the_column_settles_the_decimal_mark():
    assert numbers(["1,250", "2.5"]) == [1250, 2.5]
    assert numbers(["1,250", "2,5"]) == [1.25, 2.5]
    assert numbers(["1,250"], given="comma") == [1.25]
    assert numbers(["n/a", "#DIV/0!", "2"]) == pytest.approx([math.nan, math.nan, 2], nan_ok=True)


@pytest.mark.parametrize(
    "texts", [["1,250"], ["2,5", "2.5"], ["3k"], ["1 2"], ["inf"], ["2 for 1"]]
)
def test_doubtful_numbers_are_refused(texts):
    with pytest.raises(DataError, match="in the column price"):
        numbers(texts)


@given(
    st.lists(
        st.datetimes(datetime.datetime(1970, 1, 1), datetime.datetime(2060, 1, 1)), max_size=4
    ),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d.%m.%Y",
            "%d-%m-%Y",
            "%m/%d/%y",
            "%d %b %Y",
            "%d-%b-%y",
            "%B %d, %Y",
            "%a, %d %b %Y",
            "%A %d %B %Y",
            "%Y年%m月%d日",
        ]
    ),
    st.sampled_from(["", " %H:%M", "T%H:%M:%S", " %I:%M:%S %p", ", %H:%M:%S UTC"]),
)
def test_dates_against_strftime(drawn, day, clock):
    texts = [one.strftime(day + clock) for one in [*drawn, datetime.datetime(2045, 12, 31)]]
    assert moments(texts) == [datetime.datetime.strptime(text, day + clock) for text in texts]


def test_other_spellings_of_a_day():
    day = datetime.datetime(2024, 3, 1)
    for text in ("20240301", "2024-03", "1st March 2024", "1. März 2024", "1 de marzo de 2024"):
        assert moments([text]) == [day]
    assert moments(["45352"], "excel") == moments(["1709251200000"], "unix") == [day]
    assert moments(["061|2024"], "%j|%Y") == moments(["24-03-01"], "ymd") == [day]


def test_ambiguity_is_refused_unless_it_makes_no_difference():
    with pytest.raises(DataError, match="--date-format dmy or --date-format mdy"):
        times(["01/02/2024", "03/03/2024"])
    assert moments(["03/03/2024"]) == [datetime.datetime(2024, 3, 3)]


@pytest.mark.parametrize("texts", [["2024-02-30"], ["13/01/2024", "01/13/2024"], ["soon"]])
def test_impossible_dates_are_refused(texts):
    with pytest.raises(DataError, match="is not a date"):
        times(texts)


def test_offsets_order_events_but_leave_the_clock_alone():
    parsed = times(["2024-10-27 02:30:00 +0200", "2024-10-27T02:10:00+01:00"])
    assert parsed.instant[1] - parsed.instant[0] == 40 * 60
    assert periods(parsed, "hour").values.to_pylist() == ["2"]
    assert periods(parsed, "weekday").values.to_pylist() == ["Sunday"]
    assert periods(parsed, "decade").values.to_pylist() == ["2020"]


@pytest.mark.parametrize(
    ("zoned", "utc"),
    [
        ("10:00 PST", "18:00"),
        ("10:00 pm EDT", "02:00"),
        ("10:00 AEST", "00:00"),
        ("10:00 MESZ", "08:00"),
        ("10:00 CST", "16:00"),
        ("10:00 PT", "17:00"),
        ("10:00 GMT+2", "08:00"),
        ("10:00 +0530 IST", "04:30"),
        ("10:00 Europe/Berlin", "08:00"),
        ("10:00+02:00[Europe/Paris]", "08:00"),
    ],
)
def test_named_zones(zoned, utc):
    parsed = times([f"2025-07-01 {zoned}", "2025-01-01 10:00 EST"])
    assert f"{datetime.datetime.fromtimestamp(parsed.instant[0], datetime.UTC):%H:%M}" == utc
    assert parsed.clock[0] % (12 * 3600) == 10 * 3600


def test_a_zone_with_several_meanings_is_refused_only_beside_another():
    alone = times(["2025-03-01 10:00 IST", "2025-03-01 12:00 IST"])
    assert alone.instant[1] - alone.instant[0] == 7200
    for zone, other in [("IST", "EST"), ("CST", "JST"), ("XYZ", "+01:00")]:
        with pytest.raises(DataError, match=f"{zone} does not name just one"):
            times([f"2025-03-01 10:00 {zone}", f"2025-03-01 12:00 {other}"])


@pytest.mark.parametrize("text", ["2025-03-01 13:30 am", "13:30 AM", "25:00"])
def test_a_time_that_does_not_exist_is_refused(text):
    with pytest.raises(DataError, match="time of day"):
        times([text])


def test_halves_of_the_day():
    texts = ["12:30 a.m.", "12:30 PM", "13:30 pm", "1:30p", "13:30 Uhr"]
    assert list(times(texts).clock / 3600) == [0.5, 12.5, 13.5, 13.5, 13.5]
