"""Text mining and association rules."""

from importlib.util import find_spec as _find_spec
from typing import TYPE_CHECKING

from textbasket.baskets.options import BasketOptions
from textbasket.conversions import as_lists, as_text, to_mlxtend
from textbasket.core.errors import DataError, LimitError, PluginError, TextbasketError, UsageError
from textbasket.core.hooks import Measure, Reader, Tokenizer, hookimpl
from textbasket.core.notes import note, warn
from textbasket.core.options import Option
from textbasket.core.registry import load_plugin
from textbasket.core.registry import provided as _provided
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.sections import Chart, Findings, Section
from textbasket.kinds import EitherOptions
from textbasket.recipes import run_recipe
from textbasket.samples import sample_path
from textbasket.stages.baskets import cooccur, items, itemsets, read_baskets, recommend, rules
from textbasket.stages.documents import bow, bow_matrix, read_corpus, tfidf, tfidf_matrix
from textbasket.stages.entities import entities
from textbasket.stages.learning import classify, cluster, informative, regress, similar
from textbasket.stages.report import report
from textbasket.stages.sequences import sequences
from textbasket.stages.stage import Stage, find_stage, stage
from textbasket.stages.topics import topics
from textbasket.stages.words import collocations, keyness, kwic, ngrams, stats, terms, tokens
from textbasket.text.options import CorpusOptions, TokenOptions, WordOptions

__all__ = [
    "BasketOptions",
    "Chart",
    "CorpusOptions",
    "DataError",
    "EitherOptions",
    "Findings",
    "LimitError",
    "Measure",
    "Option",
    "PluginError",
    "Reader",
    "Result",
    "Section",
    "Source",
    "Stage",
    "TextbasketError",
    "TokenOptions",
    "Tokenizer",
    "UsageError",
    "WordOptions",
    "as_lists",
    "as_text",
    "bow",
    "bow_matrix",
    "classify",
    "cluster",
    "collocations",
    "cooccur",
    "entities",
    "find_stage",
    "hookimpl",
    "informative",
    "items",
    "itemsets",
    "keyness",
    "kwic",
    "load_plugin",
    "ngrams",
    "note",
    "read_baskets",
    "read_corpus",
    "recommend",
    "regress",
    "report",
    "rules",
    "run_recipe",
    "sample_path",
    "sequences",
    "similar",
    "stage",
    "stats",
    "terms",
    "tfidf",
    "tfidf_matrix",
    "to_mlxtend",
    "tokens",
    "topics",
    "warn",
]

if not TYPE_CHECKING:  # So that type checkers still catch a misspelt name.

    def __getattr__(name):
        """A plugin's stage."""
        # `from textbasket import testing` asks here first, and must not start loading plugins.
        ours = not name.isidentifier() or name.startswith("_") or _find_spec(f"textbasket.{name}")
        stages = {} if ours else _provided("stages")
        if (found := stages.get(name.rstrip("_").replace("_", "-"))) is None:
            raise AttributeError(f"module 'textbasket' has no attribute {name!r}")
        return found
