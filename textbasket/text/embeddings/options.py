"""The options that say where vectors come from. Nothing heavy is imported."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, TypedDict

from textbasket.core.options import Option, declare_group
from textbasket.core.values import as_given
from textbasket.text.languages import language_code
from textbasket.text.options import CorpusOptions, TokenOptions

meaning_option = partial(Option, section="Meaning")

EmbeddingModel = Annotated[
    str | None,
    meaning_option(
        "A sentence encoder with an ONNX export, on the Hugging Face hub or in a folder. The "
        "default knows English only.",
        "NAME|FOLDER",
        parse=str,
    ),
]


class EmbeddingOptions(TypedDict, total=False):
    embedding_model: EmbeddingModel
    vectors: Annotated[
        Any,
        meaning_option(
            "Vectors made earlier, a row for each document: a .npy file, or in Python an array.",
            "FILE",
            parse=as_given,
            reads=True,
        ),
    ]


class EmbedOptions(CorpusOptions, total=False):
    language: Annotated[
        str | None,
        meaning_option(
            "The texts' language, if it is not recognised.", "CODE", parse=language_code
        ),
    ]
    drop: Annotated[Any, replace(declare_group(TokenOptions)["drop"].option, section="Meaning")]
