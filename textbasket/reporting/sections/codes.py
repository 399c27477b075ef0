"""The corpus report's section on the codes of a codebook."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.notes import counted, muted
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reading.values.keys import group_columns
from textbasket.reporting.blocks import Layout, Passages, Sentence, Table, Text
from textbasket.reporting.excerpts import Wanted
from textbasket.reporting.privacy import anonymous, personal_keys
from textbasket.reporting.sections.grouping import grouping
from textbasket.reporting.sections.quoting import FOR_EACH, excerpts
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.trends import LEVEL
from textbasket.reporting.views import ranks
from textbasket.reporting.wording import percent
from textbasket.stages.coding import code
from textbasket.text.coding.codebooks import read_codebook
from textbasket.text.coding.coder import Coder
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.queries.matching import Matches
from textbasket.text.words.tokens import Tokens

_MOST_ROWS, _ROOM = 1000, 250_000


def codes(study: Study[Corpus]) -> Layout:
    result = study.run(code, codebook=study.options["codebook"])
    table = result.table("code").sort_by([("documents", "descending")])
    found = table.filter(pc.field("documents") > 0)
    if not len(found):
        raise NothingToShow("No pattern of the codebook matches any document.")
    sentences = [
        (
            "",
            row["code"],
            f" is in {percent(row['share'])} of the documents: {row['documents']:,} of "
            f"{row['n']:,}.",
        )
        for row in found[:3].to_pylist()
    ]
    by_group, differences = _by_group(study)
    blocks = [
        Text("A document has a code if it holds one of the code's patterns, in whatever sense."),
        ranks("Documents with each code", found, "code", "documents", size=20),
        Table("All codes", table, "code", {"count": "matches"}, most=_MOST_ROWS),
        by_group,
        Table("Each pattern", result.table("patterns"), "code", most=_MOST_ROWS, folded=True),
    ]
    return Layout(
        blocks=blocks,
        headlines={"Codes": [*sentences, *differences]},
        passages=[] if study.options["no_excerpts"] else _passages(study),
    )


def _by_group(study: Study[Corpus]) -> tuple[Table | None, list[Sentence]]:
    try:
        by = study.once(grouping)
    except NothingToShow:
        return None, []
    with muted():
        table = study.run(code, codebook=study.options["codebook"], by=by).table("code")
    keys = group_columns(table, by)
    table = anonymous({"": table}, personal_keys(keys))[""]
    sure = table.filter(pc.field("p_adjusted") <= LEVEL).sort_by("p_value")
    sentences = [
        sentence
        for row in sure[:_MOST_ROWS].to_pylist()
        if (sentence := _difference(table, row, keys))
    ]
    title = f"Codes by {' and '.join(keys)}"
    return Table(title, table, "code", most=_MOST_ROWS, folded=True), sentences[:2]


def _difference(table: pa.Table, row: dict[str, Any], keys: list[str]) -> Sentence:
    """Nothing, unless the code is commoner in this group than in the rest."""
    same = table.filter(pc.equal(table["code"].cast(pa.string()), row["code"]))
    hits, cases = (pc.sum(same[name]).as_py() - row[name] for name in ("documents", "n"))
    if row["share"] <= hits / cases or any(row[key] == NO_GROUP for key in keys):
        return ()
    group = ", ".join(f"{key} {row[key]}" for key in keys)
    return (
        "",
        row["code"],
        f" is in {percent(row['share'])} of the {counted(row['n'], 'document')} with {group}, and "
        f"in {percent(hits / cases)} of the others.",
    )


def _passages(study: Study[Corpus]) -> list[Passages]:
    texts = study.once(excerpts)
    with muted():
        coder = Coder(read_codebook(study.options["codebook"]), texts.words)

    def find(tokens: Tokens) -> Matches:
        found, _ = coder.matches(tokens)
        return found._replace(queries=coder.code_of[found.queries])

    each = zip(coder.codes, texts.matching(find).each(len(coder.codes)), strict=True)
    commonest = sorted(each, key=lambda pair: -len(pair[1].starts))[:_MOST_ROWS]
    return texts.sampled([Wanted(name, hits, FOR_EACH) for name, hits in commonest], _ROOM)
