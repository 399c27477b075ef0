"""The stage that turns documents into vectors of their meaning."""

from typing import Unpack

from textbasket.core.hooks import hookimpl
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.stages.documents import SUBJECT
from textbasket.stages.stage import Stage, stage
from textbasket.text.embeddings.options import EmbeddingModel, EmbedOptions


@stage(
    subject=SUBJECT,
    matrix=True,
    picture="vectors",
    common=["--text", "--split", "--embedding-model", "--output"],
)
def embed(
    source: Source, embedding_model: EmbeddingModel = None, **options: Unpack[EmbedOptions]
) -> Result:
    """Give each document a vector of its meaning.

    Texts that say much the same have vectors that point the same way, whatever their words. Each
    vector has length 1, so the product of two is their cosine. -o FILE.npy writes a NumPy array,
    which other stages take as --vectors, with the documents' ids in a CSV file beside it.

    The default model is fetched on first use (23 MB), and knows English only.

    Example:
      textbasket embed news.jsonl -o news.npy
      textbasket embed news.jsonl --split sentence -o sentences.parquet
    """
    from textbasket.text.corpus.corpus import open_corpus
    from textbasket.text.embeddings.embedding import Embedder
    from textbasket.text.embeddings.tables import VectorMatrix

    language = options.get("language")
    embedder = Embedder.of(
        {"embedding_model": embedding_model}, options.get("drop") or (), language
    )
    corpus = open_corpus(source, options, language)
    vectors = embedder.of_corpus(corpus)
    matrix = VectorMatrix(corpus.ids, vectors)
    return Result({"embed": matrix.table}, matrix=matrix)


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [embed]
