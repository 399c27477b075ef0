"""Documents or baskets as `Rows`."""

from textbasket.core.errors import UsageError
from textbasket.core.run import Source
from textbasket.kinds import Kind, settled_kind
from textbasket.learning.from_baskets import basket_rows
from textbasket.learning.from_documents import document_rows
from textbasket.learning.options import MatrixOptions
from textbasket.learning.rows import Rows
from textbasket.learning.settings import Needs


def load_rows(
    source: Source, options: MatrixOptions, needs: Needs, label: str | None = None
) -> Rows:
    """By checked options. Nothing is pruned or weighted yet."""
    if label == "":
        raise UsageError("--label is empty. Give it the name of a column.")
    for_text = next((f"--{name}" for name in ("ngrams", "tf") if options.get(name)), None)
    flags: dict[Kind, str | None] = {
        "documents": "--features" if needs.vectors else for_text,
        "baskets": options.get("per") and "--per",
    }
    with settled_kind(source, options, flags, label) as (kind, source):
        read = document_rows if kind == "documents" else basket_rows
        return read(source, options, needs, label).by_id()
