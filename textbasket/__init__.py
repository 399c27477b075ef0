"""Text mining and association rules.

Each command is a function of the same name, which takes a source and gives a DataFrame:

  import textbasket
  textbasket.rules(textbasket.sample_path("shop.csv"), min_support="1%")
  textbasket.terms(["A list of texts", "or a file, a folder or a DataFrame"], stem=True)

Baskets: items, cooccur, itemsets, rules, recommend, sequences.
Documents: tokens, terms, ngrams, collocations, kwic, keyness, stats, code, bow, tfidf, topics,
entities, embed, duplicates.
Either: contrast, similar, cluster, informative, classify, regress, report.

help(textbasket.rules) lists a stage's options and tables. `read_baskets` and `read_corpus` read a
source once for several stages, and `run_recipe` runs a TOML file. Notes on what was read and
dropped go to the logger "textbasket". To add a stage, see help(textbasket.stage).
"""

from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec
from typing import TYPE_CHECKING

from textbasket.baskets.options import BasketOptions
from textbasket.conversions import as_lists, as_text, to_mlxtend
from textbasket.core.errors import DataError, LimitError, PluginError, TextbasketError, UsageError
from textbasket.core.hooks import Measure, Reader, Tokenizer, hookimpl
from textbasket.core.notes import note, warn
from textbasket.core.options import Option
from textbasket.core.pictures import Bars
from textbasket.core.registry import load_plugin
from textbasket.core.registry import provided as _provided
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.sections import Chart, Findings, Section
from textbasket.execution.progress import progress
from textbasket.groups import per_group
from textbasket.kinds import EitherOptions
from textbasket.reading.options import By
from textbasket.recipes import run_recipe
from textbasket.reporting.declaration import report
from textbasket.reporting.study import NothingToShow, Study
from textbasket.samples import sample_path
from textbasket.stages.baskets import cooccur, items, itemsets, read_baskets, rules
from textbasket.stages.coding import code
from textbasket.stages.contrast import contrast
from textbasket.stages.documents import bow, bow_matrix, read_corpus, tfidf, tfidf_matrix
from textbasket.stages.duplicates import duplicates
from textbasket.stages.embed import embed
from textbasket.stages.entities import entities
from textbasket.stages.learning import classify, cluster, informative, regress, similar
from textbasket.stages.offers import recommend
from textbasket.stages.sequences import sequences
from textbasket.stages.stage import Stage, find_stage, stage
from textbasket.stages.topics import topics
from textbasket.stages.words import collocations, keyness, kwic, ngrams, stats, terms, tokens
from textbasket.text.options import CorpusOptions, TokenOptions, WordOptions
from textbasket.writing.model_files import ModelFormat, SavedModel

__all__ = [
    "Bars",
    "BasketOptions",
    "Baskets",
    "By",
    "Chart",
    "Corpus",
    "CorpusOptions",
    "DataError",
    "EitherOptions",
    "Findings",
    "LimitError",
    "Measure",
    "ModelFormat",
    "NothingToShow",
    "Option",
    "PluginError",
    "Reader",
    "Recommender",
    "Result",
    "SavedModel",
    "Section",
    "Source",
    "Stage",
    "Study",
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
    "code",
    "collocations",
    "contrast",
    "cooccur",
    "duplicates",
    "embed",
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
    "per_group",
    "progress",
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
    "without_markup",
]

if TYPE_CHECKING:
    from textbasket.baskets.baskets import Baskets
    from textbasket.baskets.offers.recommender import Recommender
    from textbasket.text.corpus.corpus import Corpus
    from textbasket.text.words.markup import without_markup
else:  # So that type checkers still catch a misspelt name.
    _SLOW_TO_IMPORT = {
        "Baskets": "baskets.baskets",
        "Corpus": "text.corpus.corpus",
        "Recommender": "baskets.offers.recommender",
        "without_markup": "text.words.markup",
    }

    def __getattr__(name):
        """A name that needs NumPy and Arrow, or a plugin's stage."""
        if name in _SLOW_TO_IMPORT:
            return getattr(_import_module(f"textbasket.{_SLOW_TO_IMPORT[name]}"), name)
        # `from textbasket import testing` asks here first, and must not start loading plugins.
        ours = not name.isidentifier() or name.startswith("_") or _find_spec(f"textbasket.{name}")
        stages = {} if ours else _provided("stages")
        if (found := stages.get(name.rstrip("_").replace("_", "-"))) is None:
            raise AttributeError(f"module 'textbasket' has no attribute {name!r}")
        return found
