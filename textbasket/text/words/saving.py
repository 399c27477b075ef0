"""The word options of a saved model, which must count new documents as it did its own."""

from dataclasses import asdict, replace
from typing import Literal, cast

from textbasket.core.errors import DataError
from textbasket.core.registry import provided
from textbasket.text.languages import language_code
from textbasket.text.options import DROPPABLE
from textbasket.text.words.settings import EDITION, Words
from textbasket.text.words.stop_lists import Keep
from textbasket.writing.model_files import SavedModel


def words_fields(words: Words) -> dict[str, object]:
    """What to save as the field `words`."""
    return asdict(words) | {"stop": sorted(words.stop)}


def saved_words(saved: SavedModel) -> Words:
    """From the field `words`. Call it inside the block that opened the file."""
    own = replace(saved, fields=saved.field("words", dict))
    language, tokenizer = own.field("language", str), own.field("tokenizer", str)
    saved.require(language_code(language) == language)
    if tokenizer not in provided("tokenizers"):
        raise DataError(
            f"The model needs the tokenizer {tokenizer!r}. Install the plugin that has it."
        )
    words = Words(
        language,
        frozenset(own.texts("stop")),
        own.field("stem", bool),
        None if own.fields["lemma"] is None else own.field("lemma", str),
        own.field("keep_case", bool),
        own.field("keep_numbers", bool),
        tokenizer,
        edition=1,
    )
    if "edition" not in own.fields:
        return words
    drop, recognition, keep = own.texts("drop"), own.fields["recognition"], own.fields["keep"]
    saved.require(set(drop) <= set(DROPPABLE) and recognition in ("off", "pending", "on"))
    saved.require(keep in (None, "negations", "stopwords"))
    saved.require(1 <= own.field("edition", int) <= EDITION)
    return replace(
        words,
        drop=tuple(drop),
        recognition=cast(Literal["off", "pending", "on"], recognition),
        keep=cast(Keep, keep),
        listed=tuple(own.texts("listed")),
        edition=own.field("edition", int),
    )
