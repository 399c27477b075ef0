"""Language codes and names."""

import re
from typing import Any

NAMES = dict(
    pair.split(":")
    for pair in """
    af:Afrikaans am:Amharic ar:Arabic az:Azerbaijani bg:Bulgarian bn:Bengali bo:Tibetan ca:Catalan
    cs:Czech da:Danish de:German el:Greek en:English eo:Esperanto es:Spanish et:Estonian eu:Basque
    fa:Persian fi:Finnish fr:French ga:Irish gu:Gujarati he:Hebrew hi:Hindi hr:Croatian
    hu:Hungarian hy:Armenian id:Indonesian is:Icelandic it:Italian ja:Japanese ka:Georgian km:Khmer
    kn:Kannada ko:Korean la:Latin lo:Lao lt:Lithuanian lv:Latvian mk:Macedonian ml:Malayalam
    mr:Marathi ms:Malay my:Burmese nb:Norwegian ne:Nepali nl:Dutch pa:Punjabi pl:Polish
    pt:Portuguese ro:Romanian ru:Russian si:Sinhala sk:Slovak sl:Slovenian sq:Albanian sr:Serbian
    sv:Swedish sw:Swahili ta:Tamil te:Telugu th:Thai tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu
    vi:Vietnamese zh:Chinese""".split()  # noqa: SIM905
)


def language_code(value: Any) -> str:
    """'de' for de, de-AT, de_DE or German."""
    text = str(value).strip().lower()
    by_name = {name.lower(): code for code, name in NAMES.items()} | {"no": "nb"}
    code = re.split("[-_]", text)[0]
    code = by_name.get(code, code)
    if not re.fullmatch("[a-z]{2,3}", code):
        raise ValueError("a language code, such as en, de or zh")
    return code


def language_name(code: str) -> str:
    return NAMES.get(code, repr(code))
