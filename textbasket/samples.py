"""The made-up data that comes with the package, and recipes for it."""

from pathlib import Path

from textbasket.core.errors import UsageError, did_you_mean

SAMPLES = {
    "shop.csv": "A year of a made-up shop's receipts, with customers, times, prices and returns.",
    "shop_catalog.csv": "That shop's products, by category and department.",
    "news.jsonl": "120 made-up news stories on six themes, with dates and labels.",
    "news_codes.csv": "A codebook for those stories: money, delay and staff.",
    "feedback.csv": "400 made-up comments on a shop's deliveries, with dates and stars.",
    "shop.toml": "A recipe for shop.csv: sales, rules and recommendations.",
    "shop_catalog.toml": "A recipe for shop.csv and shop_catalog.csv: sales and rules by category.",
    "news.toml": "A recipe for news.jsonl: terms, phrases, and keywords that go together.",
}


def sample_path(name: str) -> Path:
    """Where a bundled sample is. Its extension may be left out."""
    package = Path(__file__).parent
    # The samples are inside the package in a wheel, and beside it in a checkout.
    folder = package / "corpora" if (package / "corpora").is_dir() else package.parent / "corpora"
    for sample in SAMPLES:
        if name in (sample, Path(sample).stem):
            return folder / sample
    raise UsageError(
        f"There is no sample {name!r}.{did_you_mean(name, SAMPLES)} "
        f"The samples: {', '.join(SAMPLES)}."
    )
