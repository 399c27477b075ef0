import pandas as pd
import pytest
from scipy.stats import binomtest, fisher_exact

import textbasket as tb

NEWS = tb.sample_path("news.jsonl")


def test_terms_by_group_have_a_share_of_documents():
    frame = pd.DataFrame({"text": ["Bag bag. ", "Tea. ", "Tea. ", "Tea. "], "line": list("aaab")})
    found = tb.terms(frame, by="line", query="bag")
    assert (list(found.n), list(found.share)) == ([3, 1], [1 / 3, 0])
    expected = binomtest(1, 3).proportion_ci(method="wilson")
    assert (found.low[0], found.high[0]) == pytest.approx(tuple(expected))
    pieces = tb.terms(frame.assign(text=frame.text * 9), by="line", query="bag", split="sentence")
    assert (list(pieces.n), list(pieces["count"])) == ([27, 9], [18, 0])
    assert list(pieces.high) == pytest.approx(list(found.high))


@pytest.mark.parametrize("split", [None, "sentence"])
def test_one_text_that_repeats_a_word_is_one_piece_of_evidence(split):
    texts = ["Awful. " * 80, *["Not good."] * 9, *["Good."] * 10]
    frame = pd.DataFrame({"text": texts, "stars": [1] * 10 + [5] * 10})
    found = tb.keyness(frame, target="stars=1", split=split).set_index("term")
    assert found.loc["awful", ["target", "target_documents", "p_value"]].tolist() == [80, 1, 1]
    assert found.p_value["not"] == pytest.approx(fisher_exact([[9, 1], [0, 10]]).pvalue)


@pytest.mark.parametrize(
    ("options", "alone"),
    [
        ({"by": "label"}, {"target": "label=health"}),
        ({"by": "label", "target": "year=2023"}, {"where": "label=health", "target": "year=2023"}),
        ({"by": "label", "reference": NEWS}, {"where": "label=health", "reference": NEWS}),
    ],
)
def test_keyness_by_group_is_each_groups_own(options, alone):
    found = tb.keyness(NEWS, **options).query("label == 'health'")
    assert set(found.n) == {
        tb.stats(NEWS, where=[*filter(None, [options.get("target")]), "label=health"]).shape[0]
    }
    expected = tb.keyness(NEWS, **alone)
    pd.testing.assert_frame_equal(found[expected.columns].reset_index(drop=True), expected)
