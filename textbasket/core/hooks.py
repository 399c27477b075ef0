"""What a plugin can add. The built-ins come in through the same hooks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pluggy

from textbasket.core.declaration import Declaration
from textbasket.core.sections import Section

hookspec = pluggy.HookspecMarker("textbasket")
hookimpl = pluggy.HookimplMarker("textbasket")


@dataclass(frozen=True)
class Reader:
    """A file format.

    `read(file, options)` gives a document's text if `gives` is "document". Otherwise it gives
    a table: an iterable of dicts, a DataFrame or an Arrow table. `file` has `name`, `id`,
    `read_bytes()`, `chunks()` and `open()`, which undo compression.
    """

    name: str
    extensions: Sequence[str]
    read: Callable[..., Any]
    gives: Literal["table", "document"] = "table"

    def __post_init__(self) -> None:
        if isinstance(self.extensions, str) or not all(isinstance(e, str) for e in self.extensions):
            raise TypeError(f"The reader {self.name} needs a list of extensions, as in ['eml'].")


@dataclass(frozen=True)
class Measure:
    """A rule measure.

    `compute(both, antecedent, consequent, total)` takes float arrays that count the baskets with
    both sides of each rule, with each side, and in all. It gives one value a rule.
    """

    name: str
    compute: Callable[[Any, Any, Any, Any], Any]
    description: str = ""
    lower_is_better: bool = False


@dataclass(frozen=True)
class Tokenizer:
    """A way to cut text into tokens.

    `split(text, language)` gives the tokens in order, as the text spells them. Case, stop words
    and stems are dealt with afterwards. `within` says what `split` is given: a whole "text", each
    distinct "chunk" between white space, or each distinct "word" of the default tokenizer. The
    last two are much faster. With no `split`, those are the tokens.
    """

    name: str
    split: Callable[[str, str], Iterable[str]] | None
    within: Literal["text", "chunk", "word"] = "text"


@hookspec
def textbasket_stages() -> Iterable[Declaration]:
    """Functions decorated with `@stage`. Without this hook, a module gives all of its own."""
    return ()


@hookspec
def textbasket_readers() -> Iterable[Reader]:
    """File formats, chosen by extension."""
    return ()


@hookspec
def textbasket_measures() -> Iterable[Measure]:
    """Columns that `rules --measure` and `--sort` can add."""
    return ()


@hookspec
def textbasket_tokenizers() -> Iterable[Tokenizer]:
    """What `--tokenizer` can name."""
    return ()


@hookspec
def textbasket_sections() -> Iterable[Section]:
    """Parts of the report."""
    return ()
