import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

import textbasket as tb


@pytest.mark.parametrize("offset", [0, 1e9])
def test_anova_agrees_with_scipy(offset):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((80, 5)) < 0.4, columns=list("abcde")).assign(bag=True)
    table["spend"] = offset + (random.normal(size=80) + 2 * table["c"]).round(2)
    found = tb.informative(table, layout="onehot", label="spend", test="anova")
    assert list(found) == ["feature", "count", "mean_with", "mean_without", "f", "p_value"]
    assert list(found["feature"].iloc[[0, -1]]) == ["c", "bag"]
    assert found.iloc[-1, 3:].isna().all()
    for feature, *figures in found[:-1].itertuples(index=False):
        has, lacks = table["spend"][table[feature]], table["spend"][~table[feature]]
        expected = [len(has), has.mean(), lacks.mean(), *f_oneway(has - offset, lacks - offset)]
        assert figures == pytest.approx(expected, rel=1e-4)


def test_a_feature_that_settles_the_number():
    table = pd.DataFrame({"text": ["cheap", "dear"] * 3, "price": [0.1, 0.7] * 3})
    found = tb.informative(table, label="price", test="anova")
    assert (list(found["f"]), list(found["p_value"])) == ([np.inf] * 2, [0, 0])
