import json

import numpy as np
import pytest

import textbasket
from textbasket.baskets.planning import part_lines

BASKETS = [
    sorted(f"item {number}" for number in set(numbers))
    for numbers in np.random.default_rng(0).integers(900, size=(600, 4)).tolist()
]


def read(path, **options):
    return [sorted(basket) for basket in textbasket.read_baskets(path, **options).to_lists()]


def test_one_hot_columns_are_read_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(part_lines, "_CELLS_AT_ONCE", 1000)
    names = sorted({name for basket in BASKETS[:50] for name in basket})
    rows = [[str(int(name in basket)) for name in names] for basket in BASKETS[:50]]
    (tmp_path / "wide.csv").write_text("\n".join(map(",".join, [names, *rows])))
    assert read(tmp_path / "wide.csv") == BASKETS[:50]


def test_a_name_marks_only_its_own_column(tmp_path):
    (tmp_path / "own.csv").write_text("tea,jam,rye\nTea,,2\n,jam,0\n")
    assert read(tmp_path / "own.csv", layout="onehot") == [["rye", "tea"], ["jam"]]
    (tmp_path / "other.csv").write_text("tea,jam,rye\ntea,,2\n,tea,0\n")
    with pytest.raises(textbasket.DataError, match="the column jam holds 'tea'"):
        read(tmp_path / "other.csv", layout="onehot")


@pytest.mark.parametrize("name", ["sparse.json", "sparse.jsonl"])
def test_records_with_few_of_many_keys(tmp_path, name):
    lines = [json.dumps(dict.fromkeys(basket, True)) for basket in BASKETS]
    text = "\n".join(lines) if name.endswith("l") else f"[{','.join(lines)}]"
    (tmp_path / name).write_text(text)
    assert read(tmp_path / name) == BASKETS
