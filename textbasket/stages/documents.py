"""Reading documents, and their matrices: read_corpus, bow and tfidf."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from textbasket.core.hooks import hookimpl
from textbasket.core.notes import note_unused
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source, check_reading, running
from textbasket.core.stage import Stage, stage
from textbasket.reading.options import By
from textbasket.text.options import LONGEST_NGRAM, CorpusOptions, WordOptions

if TYPE_CHECKING:
    from textbasket.text.corpus.corpus import Corpus
    from textbasket.text.counting.matrix import TermMatrix
    from textbasket.text.words.settings import Words

SUBJECT = "Documents"

Ngrams = Annotated[
    int,
    Option("Count runs of 1 to N words that stand side by side.", minimum=1, maximum=LONGEST_NGRAM),
]


def read_corpus(source: Source, **options: Unpack[CorpusOptions]) -> "Corpus":
    """Read documents once, to give to several stages as their source.

    The source is a file, a folder, a glob, a list of paths, a DataFrame or a list of strings.
    The corpus holds the text, and keeps its tokens for each set of word options.
    """
    from textbasket.text.corpus.corpus import open_corpus

    checked = check_reading(CorpusOptions, options, "read_corpus")
    with running(checked):
        return open_corpus(source, checked).held()


def corpus_and_words(source: Source, options: Any) -> "tuple[Corpus, Words]":
    """What a stage with checked word options starts from. The options' faults come first."""
    from textbasket.text.corpus.corpus import open_corpus
    from textbasket.text.words.settings import Words

    words = Words.of(options)
    return open_corpus(source, options), words


@stage(subject=SUBJECT, distributes=True, matrix=True)
def bow(source: Source, ngrams: Ngrams = 1, **options: Unpack[WordOptions]) -> Result:
    """Count each term in each document (a bag of words).

    A row for each term that a document has. -o FILE.mtx or FILE.npz writes the sparse matrix
    instead, with its row and column labels in two CSV files beside it.

    Example:
      textbasket bow news.jsonl --stem
      textbasket bow news.jsonl --ngrams 2 --min-df 2 -o counts.mtx
    """
    from textbasket.text.analyses.vectors import bag_of_words

    return bag_of_words(*corpus_and_words(source, options), ngrams, options)


@stage(subject=SUBJECT, distributes=True, matrix=True)
def tfidf(
    source: Source,
    per_doc: Annotated[
        int | None, Option("Keep each document's N heaviest terms, heaviest first.", minimum=1)
    ] = None,
    ngrams: Ngrams = 1,
    by: By = None,
    tf: Annotated[
        Literal["count", "relative", "log", "binary"],
        Option("The count, its share of the document, 1 + ln(count), or 1."),
    ] = "count",
    idf: Annotated[
        Literal["smooth", "classic"], Option("ln((1+N)/(1+df)) + 1, or ln(N/df) + 1.")
    ] = "smooth",
    norm: Annotated[
        Literal["l2", "none"], Option("Scale each document's weights to length 1, or not.")
    ] = "l2",
    **options: Unpack[WordOptions],
) -> Result:
    """Weigh the terms that set each document apart.

    tfidf is high for a term that is common in its document and rare in the others. With --by,
    each group is one document. -o FILE.mtx or FILE.npz writes the sparse matrix, as for bow.

    Example:
      textbasket tfidf news.jsonl --per-doc 3
      textbasket tfidf news.jsonl --by label --per-doc 5
    """
    from textbasket.text.analyses.vectors import tf_idf

    return tf_idf(*corpus_and_words(source, options), ngrams, options, (tf, idf, norm), per_doc, by)


def bow_matrix(source: Source, **options: Any) -> "TermMatrix":
    """`bow` as a labelled sparse matrix, which has `to_scipy()` and `to_gensim()`."""
    return _matrix(bow, source, options)


def tfidf_matrix(source: Source, **options: Any) -> "TermMatrix":
    """`tfidf` as a labelled sparse matrix, which has `to_scipy()` and `to_gensim()`."""
    return _matrix(tfidf, source, options)


def _matrix(counting: Stage[...], source: Source, options: dict[str, Any]) -> "TermMatrix":
    if options.get("top") is not None:
        note_unused("top", "a matrix has every cell. Use min_df or where")
    matrix: TermMatrix = counting.run(source, **options).matrix
    return matrix


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [bow, tfidf]
