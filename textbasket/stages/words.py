"""Corpus analysis: tokens, terms, ngrams, collocations, kwic, keyness and stats."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack, cast

from textbasket.core.errors import UsageError
from textbasket.core.hooks import hookimpl
from textbasket.core.notes import note_unused
from textbasket.core.options import Option, flag_of
from textbasket.core.pictures import Bars
from textbasket.core.run import Source
from textbasket.core.values import Condition, as_given, condition
from textbasket.reading.options import By
from textbasket.stages.documents import SUBJECT, corpus_and_words, counting_from
from textbasket.stages.stage import Stage, stage
from textbasket.text.options import LONGEST_NGRAM, TokenOptions, WordOptions

if TYPE_CHECKING:
    import pyarrow as pa

_SPAN = 5
_STOP_LISTS = ("stopwords", "extra_stopwords")

Length = Annotated[
    int, Option("The number of words in a phrase.", minimum=1, maximum=LONGEST_NGRAM)
]
MinCount = Annotated[int, Option("Keep what the whole corpus has at least N times.", minimum=1)]
Only = Annotated[
    str | Sequence[str], Option("Keep only what holds this word, phrase or glob.", "WORD")
]


@stage(subject=SUBJECT, common=["--text", "--stopwords", "--stem", "--top", "--output"])
def tokens(source: Source, **options: Unpack[WordOptions]) -> "pa.Table":
    """List every word, with its sentence and position.

    Both count from 1 in each document. Stop words and numbers are left out, but keep their
    positions. Pipe the table into a basket stage to see which words share sentences.

    Example:
      textbasket tokens news.jsonl --stopwords none --top 20
    """
    from textbasket.text.analyses.listing import token_table

    return token_table(*counting_from(source, options))


@stage(
    subject=SUBJECT,
    distributes=True,
    picture=Bars("term", "count"),
    common=["--text", "--by", "--query", "--stem", "--extra-stopwords", "--top", "--output"],
)
def terms(
    source: Source,
    by: By = None,
    query: Only = (),
    min_count: MinCount = 1,
    **options: Unpack[WordOptions],
) -> "pa.Table":
    """Count the words of a corpus, or of its groups.

    documents is how many have the term. dispersion is near 1 for a term that is spread evenly,
    and near 0 for one that crowds into a small share of the text. word is a stem's
    commonest real word. With --by, per_10k is the count per 10,000 words of the group, and share
    is documents / n, between low and high at 95%.

    Example:
      textbasket terms news.jsonl --top 20
      textbasket terms news.jsonl --by year --query 'hospital*'
    """
    from textbasket.text.analyses.frequencies import frequency_list

    return frequency_list(*counting_from(source, options), "term", 1, by, query, min_count)


@stage(
    subject=SUBJECT,
    distributes=True,
    picture=Bars("ngram", "count"),
    common=["--text", "-n", "--min-count", "--query", "--top", "--output"],
)
def ngrams(
    source: Source,
    n: Length = 2,
    min_count: MinCount = 1,
    by: By = None,
    query: Only = (),
    **options: Unpack[WordOptions],
) -> "pa.Table":
    """Count runs of words that stand side by side.

    An n-gram never crosses punctuation, a paragraph or a dropped number, and never begins or
    ends with a stop word. documents is how many have it; with --by, the other columns are
    those of terms.

    Example:
      textbasket ngrams news.jsonl -n 3 --min-count 2
    """
    from textbasket.text.analyses.frequencies import frequency_list

    return frequency_list(*counting_from(source, options), "ngram", n, by, query, min_count)


@stage(
    subject=SUBJECT,
    picture=Bars("phrase", "g2"),
    common=["--text", "--query", "--min-count", "--top", "--output"],
)
def collocations(
    source: Source,
    n: Annotated[
        int, Option("The number of words in a phrase.", minimum=2, maximum=LONGEST_NGRAM)
    ] = 2,
    min_count: Annotated[int, Option("Keep what occurs at least N times.", minimum=1)] = 5,
    query: Annotated[
        str | Sequence[str], Option("Give the words near this word, phrase or glob.", "WORD")
    ] = (),
    span: Annotated[
        int,
        Option(
            "With --query: how many words to each side, in its sentence.", minimum=1, maximum=1e6
        ),
    ] = _SPAN,
    **options: Unpack[WordOptions],
) -> "pa.Table":
    """Find fixed phrases, or the company a word keeps.

    pmi is log2 of how much more often the words meet than chance would have it, and npmi the
    same on a scale that ends at 1. g2, the log-likelihood ratio, is the weight of the evidence.
    With --query, left and right say on which side of it the word stood.

    Example:
      textbasket collocations news.jsonl --min-count 3
      textbasket collocations news.jsonl --query hospital --min-count 2
    """
    from textbasket.text.analyses.collocations import collocates, fixed_phrases

    if query and n != 2:
        raise UsageError("--query gives single words, so -n does not apply. Set --span instead.")
    if not query and span != _SPAN:
        note_unused("--span", "it is for --query")
    if query:
        return collocates(*counting_from(source, options), query, span, min_count)
    return fixed_phrases(*counting_from(source, options), n, min_count)


@stage(subject=SUBJECT, common=["--query", "--text", "--width", "--sort", "--where", "--output"])
def kwic(
    source: Source,
    query: Annotated[
        str | Sequence[str], Option("A word, a phrase, or a glob with * and ?.", "TEXT")
    ],
    regex: Annotated[bool, Option("The query is a regular expression over the raw text.")] = False,
    width: Annotated[
        int, Option("Characters of context on each side.", minimum=0, maximum=10_000)
    ] = 40,
    sort: Annotated[
        Literal["left", "right"] | None,
        Option("Order by the words on that side, from the nearest."),
    ] = None,
    **options: Unpack[TokenOptions],
) -> "pa.Table":
    """Show a word or phrase in its context (a concordance).

    The lines are spelt as in the source. Stop words and numbers match too. Case is ignored
    unless you add --keep-case; with --stem or --lemma, a word matches all its forms.

    Example:
      textbasket kwic news.jsonl --query 'nurse*' --sort right
    """
    from textbasket.text.analyses.concordance import concordance

    if not query:
        raise UsageError("kwic needs --query.")
    _note_unused(options, _STOP_LISTS, "kwic finds stop words too")
    if regex:
        _note_unused(options, ("stem", "lemma"), "--regex matches the text as it is spelt")
    corpus, words = corpus_and_words(source, options)
    return concordance(corpus, words, query, regex, width, sort)


@stage(
    subject=SUBJECT,
    picture=Bars("term", "g2"),
    common=["--target", "--by", "--per-group", "--text", "--top", "--output"],
)
def keyness(
    source: Source,
    target: Annotated[
        str | Sequence[str | Condition],
        Option("Compare the documents that match with the rest.", "COL=VALUE", parse=condition),
    ] = (),
    reference: Annotated[
        Any,
        Option("Compare with this other corpus.", "SOURCE", parse=as_given, reads=True),
    ] = None,
    n: Length = 1,
    min_count: MinCount = 1,
    by: By = None,
    **options: Unpack[WordOptions],
) -> "pa.Table":
    """Find the words that set some documents apart.

    target and reference are the term's counts. g2 and chi2 rank the differences, and are negative
    where the target uses the term less. log_ratio is their size: each 1 is a doubling. p_value
    tests the numbers of documents that have the term, so one that repeats it counts once. With
    --by alone, each group is the target in turn. Negations such as "not" are kept.

    Example:
      textbasket keyness news.jsonl --target label=health --top 15
      textbasket keyness news.jsonl --by label --per-group 5
    """
    from textbasket.text.analyses.keyness import key_terms, open_reference

    if not (target or by) and reference is None:
        raise UsageError("keyness needs --target COLUMN=VALUE, --reference SOURCE or --by KEY.")
    if target and reference is not None:
        raise UsageError(
            "Give --target or --reference, not both. To compare part of the source with "
            "another corpus, choose that part with --where."
        )
    corpus, words, pruning = counting_from(source, options, keep="negations")
    language = options.get("language")
    other = None if reference is None else open_reference(reference, options, language)
    conditions = cast(Sequence[Condition], target)
    return key_terms(corpus, words, pruning, conditions, other, n, min_count, by)


@stage(subject=SUBJECT, common=["--text", "--by", "--keep", "--output"])
def stats(
    source: Source,
    by: By = None,
    mattr_window: Annotated[
        int, Option("The words in each window of mattr.", minimum=1, maximum=1e9)
    ] = 100,
    **options: Unpack[TokenOptions],
) -> "pa.Table":
    """Measure each document's length and variety of words.

    tokens counts words and types distinct words, stop words included. ttr is types / tokens,
    which falls as a text grows; mattr is its mean over a moving window, which does not.
    sentence_length is in words.

    Example:
      textbasket stats news.jsonl --by label
    """
    from textbasket.text.analyses.statistics import text_statistics

    _note_unused(options, _STOP_LISTS, "stats counts every word")
    return text_statistics(*corpus_and_words(source, options), mattr_window, by)


def _note_unused(options: TokenOptions, names: Sequence[str], why: str) -> None:
    for name in names:
        if options.get(name):
            note_unused(flag_of(name), why)


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [tokens, terms, ngrams, collocations, kwic, keyness, stats]
