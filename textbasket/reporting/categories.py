"""Which columns plainly hold categories, so that a page may show their values unasked.

No list of the headers that name people can be complete, so every other column counts as private.
"""

import re
from collections.abc import Sequence

from textbasket.reading.names import first_present, headers

CATEGORY_HEADERS = headers("""
    label, category, group, class, genre, section, newsgroup, topic, type, party, folder, source,
    rating, stars, sentiment, language, lang, subcategory, theme, kind, score, polarity, emotion,
    intent, department, queue, channel, platform, priority, severity, status, segment, tier, plan,
    product, item, brand, store, branch, country, region, state, city, season, quarter,
    kategorie, rubrik, thema, typ, bewertung, sterne, sprache, abteilung, kanal, priorität, filiale,
    land, produkt, catégorie, rubrique, langue, pays, magasin, categoría, categoria, tipo, tema,
    idioma, país, tienda, categorie""")
"""The likeliest to be worth a comparison come first."""
_LAST_WORDS = ("category", "type", "class", "rating", "sentiment", "priority", "status", "country")
"""Whatever comes before one of these, as in `Ticket Type`, the values are kinds."""
_SOMETIMES_PEOPLE = headers("party, folder, source, channel")
_FULL_NAME = re.compile(r"[^\W\d_][\w'’]*\.?(,? [\w'’.-]+){1,3}|[^\W\d_]+[_-][^\W\d_]+|.*@.*")
_ANSWERS = frozenset(
    headers("yes, no, true, false, positive, negative, neutral, low, medium, high, spam, ham")
)


def is_category(header: str, values: Sequence[str]) -> bool:
    """By its header, or by values that are all the likes of `yes` and `no`."""
    if first_present([header], _SOMETIMES_PEOPLE):
        return 2 * sum(bool(_FULL_NAME.fullmatch(value)) for value in values) < len(values)
    last_word = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", header)[-1].casefold()
    return (
        first_present([header], CATEGORY_HEADERS) is not None
        or last_word in _LAST_WORDS
        or _ANSWERS.issuperset(value.casefold() for value in values)
    )
