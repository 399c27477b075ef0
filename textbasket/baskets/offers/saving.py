"""All that is learned, and its file. docs/offers.md describes the format."""

import os
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.baskets.offers.catalogue import Catalogue
from textbasket.baskets.offers.links import Links
from textbasket.baskets.offers.ranker import Ranker
from textbasket.baskets.offers.shop import TRAITS, Shop
from textbasket.baskets.offers.signals import SIGNALS
from textbasket.baskets.offers.timeline import Histories
from textbasket.writing.model_files import ModelFormat, SavedModel

FORMAT = ModelFormat("recommend", version=1)


class Model(NamedTuple):
    items: Catalogue
    shop: Shop
    ranker: Ranker
    period: float
    """The length of time that a history's ages are shares of."""
    customers: pa.Array
    histories: Histories

    def without_customers(self) -> "Model":
        return self._replace(customers=pa.array([], pa.string()), histories=Histories.none())


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    items, shop = model.items, model.shop
    fields = {
        "items": items.names.to_pylist(),
        "codes": None if items.codes is None else items.codes.to_pylist(),
        "case_sensitive": items.case_sensitive,
        "baskets": shop.baskets,
        "period": model.period,
        "customers": model.customers.to_pylist(),
    }
    arrays = {
        f"item_{name}": getattr(shop, name) for name in ("counts", "totals", "rates", "traits")
    }
    for prefix, part in (
        ("link", shop.links),
        ("ranker", model.ranker),
        ("history", model.histories),
    ):
        arrays |= {f"{prefix}_{name}": array for name, array in part._asdict().items()}
    FORMAT.save(path, fields, arrays)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Kernels check no bounds, so every number that they use as a place is checked here."""
    with FORMAT.open(path) as saved:
        names, customers = (
            pa.array(saved.texts(key), pa.string()) for key in ("items", "customers")
        )
        codes = (
            None if saved.fields["codes"] is None else pa.array(saved.texts("codes"), pa.string())
        )
        period = saved.field("period", float)
        saved.require((codes is None or len(codes) == len(names)) and 0 < period < np.inf)
        return Model(
            Catalogue(names, codes, saved.field("case_sensitive", bool)),
            _shop(saved, len(names)),
            _ranker(saved),
            period,
            customers,
            _histories(saved, len(customers), len(names)),
        )


def _shop(saved: SavedModel, items: int) -> Shop:
    baskets = saved.field("baskets", int)
    targets = _whole(saved, "link_targets", None, items).astype(np.int32, copy=False)
    links = Links(
        _offsets(saved, "link_offsets", items, len(targets)),
        targets,
        _whole(saved, "link_both", len(targets), baskets + 1).astype(np.int32, copy=False),
        _floats(saved, "link_weighted", len(targets)),
        _floats(saved, "link_pulls", len(targets)),
    )
    counts = _whole(saved, "item_counts", items, baskets + 1).astype(np.int64)
    totals, rates = (_floats(saved, name, items) for name in ("item_totals", "item_rates"))
    saved.require(baskets < 2**31 and (rates > 0).all() and (totals >= 0).all())
    saved.require((links.weighted >= 0).all())
    return Shop(baskets, counts, totals, rates, _floats(saved, "item_traits", items, TRAITS), links)


def _ranker(saved: SavedModel) -> Ranker:
    bias = _floats(saved, "ranker_bias", None)
    return Ranker(
        _floats(saved, "ranker_direct", SIGNALS),
        _floats(saved, "ranker_inner", SIGNALS, len(bias)),
        bias,
        _floats(saved, "ranker_outer", len(bias)),
    )


def _histories(saved: SavedModel, customers: int, items: int) -> Histories:
    ages = _floats(saved, "history_ages", None)
    saved.require((ages >= 0).all())
    members = _whole(saved, "history_members", None, items).astype(np.int32, copy=False)
    starts = _offsets(saved, "history_starts", customers, len(ages))
    return Histories(
        starts, _offsets(saved, "history_offsets", len(ages), len(members)), members, ages
    )


def _floats(saved: SavedModel, name: str, *shape: int | None) -> np.ndarray:
    array = saved.array(name, *shape)
    saved.require(array.dtype == np.float32)
    return np.ascontiguousarray(array)


def _whole(saved: SavedModel, name: str, length: int | None, limit: int) -> np.ndarray:
    array = saved.array(name, length)
    saved.require(array.dtype.kind == "i" and ((array >= 0) & (array < limit)).all())
    return array


def _offsets(saved: SavedModel, name: str, lists: int, members: int) -> np.ndarray:
    offsets = _whole(saved, name, lists + 1, members + 1).astype(np.int64)
    saved.require((np.diff(offsets) >= 0).all())
    return offsets
