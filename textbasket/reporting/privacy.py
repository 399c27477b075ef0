"""A page gets sent on. What it must not tell: folders, addresses, customers and secrets."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.options import Parameter
from textbasket.core.result import Call, Result
from textbasket.core.values import Condition, condition
from textbasket.reading.files import source_paths
from textbasket.reading.names import first_present
from textbasket.reading.roles import ROLES
from textbasket.reading.values.keys import group_columns
from textbasket.reading.values.periods import PERIODS
from textbasket.reporting.categories import is_category
from textbasket.reporting.provenance import reading_options

HIDDEN = "HIDDEN"
_SECRET = re.compile(r"(^|_)(api_?key|key|token|secret|passw(or)?d|credentials?|auth|dsn)($|_)")
_ADDRESS = re.compile(r"(?<![\w.%+-])[\w.%+-]++@(?:[\w-]++\.)+[^\W\d_]{2,}")
_URL = re.compile(r"\b[a-z][a-z0-9+]{1,20}://[^\s'\"]+")
_FOLDERS = re.compile(r"(?<![^\s'\"(=])(?:~?/|[A-Za-z]:\\)(?:[^\s/\\]+[/\\])+")
_FIGURES = re.compile(r"[\d\W]+")
_NUMBERS = (int, float)
_NO_EFFECT = ("jobs", "scheduler", "open_")
"""Options that change nothing on the page."""
_FILTERS = ("--where", "--exclude", "--max-basket-size", "--distinct")


def public_path(path: Path) -> str:
    """As given if it lies below the working folder, and otherwise only its last part."""
    outside = path.is_absolute() or path.parts[:1] in (("..",), ("~",))
    return path.name if outside else path.as_posix()


class Discretion:
    """Takes out of a page's text what the calls behind it would give away."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self.hid_addresses = False
        self._paths: dict[str, str] = {}
        self._secrets: dict[str, str] = {}
        for call in calls:
            files = call.stage.files(call.stage.check(call.options))
            for path in (*source_paths(call.source), *files[0], *files[1]):
                if public_path(path) != path.as_posix() and path.parent.name:
                    for folder in (str(path.parent), os.path.expanduser(path.parent)):
                        self._paths[folder + os.sep] = ""
            for parameter, value in _given(call):
                public = _public_value(call, parameter, value)
                # An id such as 17 is also part of many a count, and no public note holds one.
                if public.endswith(HIDDEN) and not parameter.option.personal:
                    exact = condition(value) if parameter.option.parse is condition else value
                    self._secrets[str(exact)] = public
            if address := call.options.get("scheduler"):
                self._secrets[str(address)] = HIDDEN

    def data(self, value: Any) -> Any:
        """Plain data, with every text in it made fit to show."""
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return {self._text(key): self.data(one) for key, one in value.items()}
        if isinstance(value, list | tuple):
            return [one if type(one) in _NUMBERS else self.data(one) for one in value]
        return value

    def message(self, text: str) -> str:
        """A note or an error, which may name any file, server or option."""
        for secret in sorted(filter(None, self._secrets), key=len, reverse=True):
            text = text.replace(secret, self._secrets[secret])
        return _FOLDERS.sub("", _URL.sub(HIDDEN, self._text(text)))

    def _text(self, text: Any) -> Any:
        if not isinstance(text, str):
            return text
        if os.sep in text:
            for folder in sorted(self._paths, key=len, reverse=True):
                text = text.replace(folder, "")
        if "@" in text:
            text, found = _ADDRESS.subn("[e-mail]", text)
            self.hid_addresses |= bool(found)
        return text


def personal_columns(result: Result, tables: Mapping[str, pa.Table]) -> list[str]:
    """Those that the stage marked, and those of --keep and --by that may name a customer."""
    options = result.call.options if result.call else {}
    found = list(result.personal)
    for table in tables.values():
        keys = group_columns(table, str(options["by"])) if options.get("by") else []
        found += personal_keys(keys, options)
        for heading in result.kept.keys() & set(table.column_names):
            values = pc.unique(table[heading].cast(pa.string())).drop_null().to_pylist()
            found += [heading] * (not _is_plain(options, result.kept[heading], values))
    return list(dict.fromkeys(found))


def personal_keys(keys: Sequence[str], options: Mapping[str, object] | None = None) -> list[str]:
    """A lone key of --by is shown, as the thing that was asked for. Of two, a customer is not."""
    customers = [*ROLES["customer"].headers, *_named(options or {}, "customer")]
    return [
        key
        for key in keys
        if len(keys) > 1 and first_present([key, key.removeprefix("by_")], customers)
    ]


def anonymous(tables: Mapping[str, pa.Table], personal: Collection[str]) -> dict[str, pa.Table]:
    """With #1, #2... for the values of the personal columns, the same in every table."""
    known = pa.array([], pa.large_string())

    def numbered(column: pa.Array) -> pa.Array:
        nonlocal known
        if pa.types.is_nested(column.type):
            return type(column).from_arrays(column.offsets, numbered(column.values))
        ids = column.cast(known.type)
        known = pc.unique(pa.concat_arrays([known, ids])).drop_null()
        numbers = pc.add(pc.index_in(ids, known), 1).cast(pa.string())
        return pc.binary_join_element_wise("#", numbers, "")

    def hidden(table: pa.Table) -> pa.Table:
        for place, name in enumerate(table.column_names):
            if name in personal:
                table = table.set_column(place, name, numbered(table[place].combine_chunks()))
        return table

    return {name: hidden(table) for name, table in tables.items()}


def command(call: Call) -> str:
    """The command line that does what the call did."""
    if call.recipe:
        return shlex.join(["textbasket", "run", public_path(call.recipe)])
    sources = [public_path(path) for path in source_paths(call.source)]
    options = [word for option in _typed(call) for word in option]
    words = ["textbasket", call.stage.name, *(sources or ["SOURCE"]), *options]
    return shlex.join([*words, "-o", f"{call.stage.name}.html"])


def asked(call: Call) -> list[str]:
    """Each option as it would be typed, such as `--target party=Whig`."""
    return list(map(shlex.join, _typed(call)))


def filters(call: Call) -> list[str]:
    """Those of the options that leave part of the source out, now or when it was read."""
    calls = replace(call, options=reading_options(call.source)), call
    typed = (option for one in calls for option in _typed(one) if option[0] in _FILTERS)
    return list(dict.fromkeys(map(shlex.join, typed)))


def _typed(call: Call) -> Iterator[list[str]]:
    for parameter, value in _given(call):
        if not parameter.is_switch:
            yield [parameter.flag, _public_value(call, parameter, value)]
        elif value != parameter.default:
            yield [parameter.switch_for(value)]


def _given(call: Call) -> Iterator[tuple[Parameter, Any]]:
    for name, parameter in call.stage.parameters.items():
        value = call.options.get(name)
        if value is not None and name not in _NO_EFFECT:
            several = parameter.repeats and isinstance(value, list | tuple)
            unordered = parameter.repeats and isinstance(value, set | frozenset)
            values = value if several else sorted(value, key=str) if unordered else [value]
            yield from ((parameter, one) for one in values)


def _named(options: Mapping[str, object], role: str) -> list[str]:
    return str(options.get(role) or "").split(",")


def _is_plain(options: Mapping[str, object], column: str, values: Sequence[str]) -> bool:
    """Whether the column plainly holds categories, items or times."""
    usual = [*PERIODS, *ROLES["time"].usual, *_named(options, "time"), *_named(options, "item")]
    plain = first_present([column], usual) or is_category(column, values)
    return bool(plain) and not first_present([column], _named(options, "customer"))


def _is_public(call: Call, test: Condition) -> bool:
    is_bound = test.operator[0] in "<>" and _FIGURES.fullmatch(test.value)
    if is_bound and not first_present([test.column], _named(call.options, "customer")):
        return True
    return _is_plain(call.options, test.column, [test.value])


def _public_value(call: Call, parameter: Parameter, value: Any) -> str:
    if parameter.option.parse is condition:
        test = condition(value)
        return f"{test.column}{test.operator}{test.value if _is_public(call, test) else HIDDEN}"
    if hasattr(value, "__len__") and not isinstance(value, str):
        return "FILE"  # A table or a list that was given in Python.
    is_secret = _SECRET.search(parameter.key) and not parameter.is_switch
    if is_secret or parameter.option.personal or _URL.search(str(value)):
        return HIDDEN
    if parameter.option.reads or parameter.option.writes or _FOLDERS.match(str(value)):
        return public_path(Path(str(value)))
    return str(value)
