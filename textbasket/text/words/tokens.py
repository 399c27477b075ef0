"""The one token stream that every stage counts from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.registry import provided
from textbasket.execution.kernels import lean_kernel
from textbasket.text.words.characters import Utf8
from textbasket.text.words.forms import flags, have_letters, plain_forms
from textbasket.text.words.markup import without_markup
from textbasket.text.words.scanning import Spans, find_gaps
from textbasket.text.words.sentences import sentence_starts
from textbasket.text.words.settings import Words
from textbasket.text.words.tokenizing import tokenize

NONE = -1


@dataclass(frozen=True)
class Tokens:
    """The tokens of one part's documents, stop words and numbers included.

    A token has a spelling, as in the text; a spelling has a form, such as its lower case; and
    a form has a term, which is its stem or lemma if those are asked for, and else itself.
    """

    words: Words
    text: Utf8
    """Without its markup."""
    spans: Spans
    ids: np.ndarray
    """Each token's place in `spellings`, `forms`, `term_of` and `is_stop`."""
    spellings: pa.Array
    forms: pa.Array
    terms: pa.Array
    """Distinct."""
    term_of: np.ndarray
    """A place in `terms`; NONE for what is no word, such as a number."""
    is_stop: np.ndarray

    @property
    def firsts(self) -> np.ndarray:
        """Document d has the tokens from `firsts[d]` up to `firsts[d + 1]`."""
        return self.spans.firsts

    @property
    def counted_term_of(self) -> np.ndarray:
        """As `term_of`, with NONE for stop words too."""
        return np.where(self.is_stop, np.int32(NONE), self.term_of)

    @cached_property
    def gaps(self) -> np.ndarray:
        """What stands before each token: ADJACENT, or one of the breaks in scanning.py."""
        tokenizer = provided("tokenizers")[self.words.tokenizer]
        whole_chunks = tokenizer.within == "chunk" and tokenizer.split is None
        return find_gaps(self.text, self.spans, chunks=whole_chunks)[0]

    def sentence_starts(self) -> np.ndarray:
        return sentence_starts(self.gaps, self.ids, self.spellings, self.words.language)

    def documents_of(self, tokens: np.ndarray) -> np.ndarray:
        """The document of each of these tokens."""
        return np.searchsorted(self.firsts, tokens, "right") - 1

    def per_document(self, chosen: np.ndarray) -> np.ndarray:
        """How many chosen tokens each document has."""
        return np.diff(np.searchsorted(np.flatnonzero(chosen), self.firsts))

    def lengths(self) -> np.ndarray:
        """The words in each document, before stop words go."""
        return self._census[0]

    def term_counts(self) -> np.ndarray:
        """How often each of `terms` occurs, stop words too."""
        return self._census[1]

    @cached_property
    def _census(self) -> tuple[np.ndarray, np.ndarray]:
        lengths, counts = np.diff(self.firsts), np.zeros(len(self.terms) + 1, np.int64)
        _count_words(self.ids, self.firsts, self.term_of, lengths, counts)
        return lengths, counts[1:]

    def as_lists(self) -> list[list[str]]:
        """Each document's terms in order, without stop words."""
        terms = self.counted_term_of.take(self.ids)
        ends = np.cumsum(self.per_document(terms != NONE)).tolist()
        flat = np.array(self.terms.to_pylist(), object)[terms[terms != NONE]].tolist()
        return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


@lean_kernel
def _count_words(
    ids: np.ndarray,
    firsts: np.ndarray,
    term_of: np.ndarray,
    lengths: np.ndarray,
    counts: np.ndarray,
) -> None:
    """`counts[0]` takes what is no word."""
    for document in range(len(lengths)):
        before = counts[0]
        for token in range(np.uint64(firsts[document]), np.uint64(firsts[document + 1])):
            counts[np.uint64(term_of[np.uint64(ids[token])] - NONE)] += 1
        lengths[document] -= counts[0] - before


def tokens_of(texts: pa.Array, words: Words) -> Tokens:
    tokenizer = provided("tokenizers")[words.tokenizer]
    # Text that is already tokenized, and a plugin's own view of it, stay as they are.
    if words.edition > 1 and (tokenizer.within == "word" or words.tokenizer == "spacy"):
        texts = without_markup(texts)
    text = Utf8.of(texts)
    spelt = tokenize(text, tokenizer, words.language, signs=words.edition > 1)
    ids, spellings = spelt.ids, spelt.spellings
    forms = counted = words.forms(spellings)
    if words.lemma:
        from textbasket.text.words.lemmas import with_lemmas

        ids, origins, lemmas = with_lemmas(texts, spelt, forms, words)
        spellings, forms = spellings.take(origins), forms.take(origins)
        counted = plain_forms(lemmas, words.language, words.keep_case)
    is_word = have_letters(forms)
    if words.keep_numbers:
        is_word[~is_word] = flags(pc.match_substring_regex(forms.filter(~is_word), r"\pN"))
    if words.drop:
        is_word &= ~words.are_dropped(forms)
    places, terms = words.terms(counted.filter(is_word))
    term_of = np.full(len(forms), NONE, np.int32)
    term_of[is_word] = places
    is_stop = words.are_stop_words(forms)
    if words.lemma:
        is_stop |= words.are_stop_words(counted)
    return Tokens(words, text, spelt.spans, ids, spellings, forms, terms, term_of, is_stop)
