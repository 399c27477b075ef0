"""Inputs so large that start-up hardly shows: 6 million lines of sales, and 208 MB of text."""

import json
from dataclasses import replace
from functools import partial

from benchmarks.harness import Goal, generated
from benchmarks.inputs import ONLINE_RETAIL, records
from benchmarks.scale import text_file
from benchmarks.stages import as_calls, as_commands, matched_case, matches

_YEARS, _COPIES = 11, 6
_OF_SALES = {
    "items": {},
    "cooccur": {"min_count": 100 * _YEARS},
    "itemsets": {"min_count": 100 * _YEARS},
    "rules": {"min_count": 100 * _YEARS},
}
_OF_TEXT = {
    "terms": {},
    "collocations": {"min_count": 5 * _COPIES},
    "kwic": {"query": "engine"},
    "keyness": {"target": "label=sci.space"},
    "stats": {},
}


def _write_sales(path):
    import pandas as pd

    lines = pd.read_csv(ONLINE_RETAIL, dtype=str, keep_default_na=False)
    years = (lines.assign(InvoiceNo=lines["InvoiceNo"] + f"{year:02}") for year in range(_YEARS))
    pd.concat(years).to_csv(path, index=False)


def _write_posts(path):
    posts = records("20newsgroups")
    copies = (post | {"id": f"{copy}/{post['id']}"} for copy in range(_COPIES) for post in posts)
    path.write_text("\n".join(map(json.dumps, copies)))


def posts_file():
    return generated("posts_x6.jsonl", _write_posts)


def _write_fresh_text(path):
    """Unlike the posts' copies, this brings new words to its end."""
    with text_file(200).open() as lines, path.open("w") as sink:
        sink.writelines(f'{{"id":"d{number}",{line[1:]}' for number, line in enumerate(lines))


def cases(contenders):
    """The peers cut the posts' addresses and links into words, so texts are not compared."""
    sales, posts = generated("online_retail_x11.csv", _write_sales), posts_file()
    for match in matches():
        if (options := (_OF_SALES | _OF_TEXT).get(match.stage)) is not None:
            path = sales if match.stage in _OF_SALES else posts
            larger = replace(match, paths=(None, path), options=match.options | options)
            case = matched_case(larger, "large", contenders)
            yield case if path is sales else replace(case, agree=None)
        if match.stage == "terms":
            fresh = generated("fresh-text.jsonl", _write_fresh_text)
            yield matched_case(replace(match, paths=(None, fresh)), "large", contenders)


GOALS = [
    Goal(
        "largest-commands",
        "items level with Polars, terms 3x",
        partial(cases, as_commands),
        slow=True,
    ),
    Goal("largest-calls", "reported", partial(cases, as_calls), slow=True),
]
