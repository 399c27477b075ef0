"""Reading documents, and their matrices: read_corpus, bow and tfidf."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from textbasket.core.help import listing_options
from textbasket.core.hooks import hookimpl
from textbasket.core.notes import note_unused
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source, check_reading, running
from textbasket.reading.options import By
from textbasket.stages.stage import Stage, stage
from textbasket.text.options import LONGEST_NGRAM, CorpusOptions, TokenOptions, WordOptions

if TYPE_CHECKING:
    from textbasket.text.corpus.corpus import Corpus
    from textbasket.text.counting.matrix import TermMatrix
    from textbasket.text.counting.pruning import Pruning
    from textbasket.text.words.settings import Words
    from textbasket.text.words.stop_lists import Keep

SUBJECT = "Documents"

Ngrams = Annotated[
    int,
    Option("Count runs of 1 to N words that stand side by side.", minimum=1, maximum=LONGEST_NGRAM),
]


@listing_options(CorpusOptions)
def read_corpus(source: Source, **options: Unpack[CorpusOptions]) -> "Corpus":
    """Read documents once, to give to several stages as their source.

    The source is a file, a folder, a glob, a list of paths, a DataFrame or a list of strings.
    The options say how to read it, as they do for any stage of documents.

    The corpus holds the text and the metadata, so it never opens the source again. It keeps its
    tokens for each set of word options.

        corpus = read_corpus("news.jsonl", where="year>2020")
        terms(corpus, top=20)
        topics(corpus, k=6)
    """
    from textbasket.text.corpus.corpus import open_corpus

    checked = check_reading(CorpusOptions, options, "read_corpus")
    with running(checked):
        return open_corpus(source, checked).held()


def corpus_and_words(
    source: Source, options: TokenOptions, *, drop: Sequence[str] = (), keep: "Keep" = None
) -> "tuple[Corpus, Words]":
    """What a stage with checked word options starts from. The options' faults come first.

    `drop` and `keep` are the stage's own defaults, as for `Words.of`.
    """
    from textbasket.text.corpus.corpus import open_corpus
    from textbasket.text.words.settings import Words

    words = Words.of(options, drop=drop, keep=keep)
    corpus = open_corpus(source, options, options.get("language"))
    return corpus, corpus.settled(words)


def counting_from(
    source: Source, options: WordOptions, *, drop: Sequence[str] = (), keep: "Keep" = None
) -> "tuple[Corpus, Words, Pruning]":
    """As `corpus_and_words`, for a stage that takes --min-df and --max-df too."""
    from textbasket.text.counting.pruning import Pruning

    pruning = Pruning.of(options)
    return *corpus_and_words(source, options, drop=drop, keep=keep), pruning


@stage(
    subject=SUBJECT,
    distributes=True,
    matrix=True,
    common=["--text", "--min-df", "--ngrams", "--stem", "--output"],
)
def bow(source: Source, ngrams: Ngrams = 1, **options: Unpack[WordOptions]) -> Result:
    """Count each term in each document (a bag of words).

    A row for each term that a document has. -o FILE.mtx or FILE.npz writes the sparse matrix
    instead, with its row and column labels in two CSV files beside it.

    Example:
      textbasket bow news.jsonl --stem
      textbasket bow news.jsonl --ngrams 2 --min-df 2 -o counts.mtx
    """
    from textbasket.text.analyses.vectors import bag_of_words

    return bag_of_words(*counting_from(source, options), ngrams)


@stage(
    subject=SUBJECT,
    distributes=True,
    matrix=True,
    common=["--text", "--per-doc", "--by", "--min-df", "--stem", "--output"],
)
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

    return tf_idf(*counting_from(source, options), ngrams, (tf, idf, norm), per_doc, by)


def bow_matrix(source: Source, *, ngrams: int = 1, **options: Unpack[WordOptions]) -> "TermMatrix":
    """Count each term in each document, as a sparse matrix with labels.

    The source and the options are those of `bow`. Rows are the documents in order, empty ones too,
    and columns the terms in code-point order.

        counts, docs, terms = bow_matrix("news.jsonl", min_df=2).to_scipy()
        bags, dictionary = bow_matrix("news.jsonl", stem=True).to_gensim()
    """
    return _matrix(bow.run(source, ngrams=ngrams, **options), options.get("top"))


def tfidf_matrix(
    source: Source,
    *,
    per_doc: int | None = None,
    ngrams: int = 1,
    by: str | None = None,
    tf: Literal["count", "relative", "log", "binary"] = "count",
    idf: Literal["smooth", "classic"] = "smooth",
    norm: Literal["l2", "none"] = "l2",
    **options: Unpack[WordOptions],
) -> "TermMatrix":
    """Weigh each term in each document by TF-IDF, as a sparse matrix with labels.

    The source and the options are those of `tfidf`, and the matrix is laid out as `bow_matrix`'s.
    With `by`, its rows are the groups.

        weights, docs, terms = tfidf_matrix("news.jsonl", tf="log").to_scipy()
    """
    result = tfidf.run(
        source, per_doc=per_doc, ngrams=ngrams, by=by, tf=tf, idf=idf, norm=norm, **options
    )
    return _matrix(result, options.get("top"))


def _matrix(result: Result, top: int | None) -> "TermMatrix":
    if top is not None:
        note_unused("top", "a matrix has every cell. Use min_df or where")
    matrix: TermMatrix = result.matrix
    return matrix


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [bow, tfidf]
