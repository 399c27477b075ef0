"""Within one document: every mention of a name, and the full name that each one means."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textbasket.text.entities.kinds import label_kind
from textbasket.text.entities.recogniser import Mention

_WOMEN = "mrs|ms|miss|mme|madame|frau|lady|dame|baroness|señora|sra"
_MEN = "mr|herr|monsieur|lord|sir|señor|sr"
_TITLE = (
    rf"(?:(?P<woman>{_WOMEN})|(?P<man>{_MEN})|dr|prof|professor|president|senator|sen|rep|gov"
    r"|governor|minister|chancellor|secretary|general|gen|judge|justice|rev|mayor|capt)\.?\s+"
)
_TITLE_BEFORE = re.compile(rf"(?i)\b{_TITLE}$")
_DRESS = re.compile(rf"(?i)^(?:the\s+|{_TITLE})(?=\w)|(?<=\w)(?: ?['’]s|['’])$")
_PLACE_BEFORE = re.compile(r"(?i)\b(?:in|near|across|throughout|en|à)\s+$")
_ARTICLE_BEFORE = re.compile(r"(?i)\b(?:the|an?)\s+$")
_NO_NAME = re.compile(r"^@|\w@\w|https?:|\bwww\.|\w\.(?:html?|jpe?g|png|docx?|pdf)\b")
_WORD = re.compile(r"(?<![\w@#/])\w[\w&]*")
_INITIALS = re.compile(r"(?:[A-Z]\.?){2,7}")
_LOOK_BACK = 16
# How much one mention says about its name's label.
_OWN, _SHOWN, _USUAL, _WEAK, _ECHO = 1e6, 2.0, 1.0, 0.45, 0.01
_INSTEAD_OF_A_PERSON = {"PERSON": ("ORG", "GPE"), "PER": ("ORG", "LOC")}


class Named(NamedTuple):
    document: int
    start: int
    end: int
    text: str
    label: str
    name: str
    weight: float
    """Its vote for `label`."""


def resolved(mentions: Sequence[Mention], texts: dict[int, str]) -> list[Named]:
    """`texts` has the pieces of one document, by their numbers, and `mentions` are in order."""
    mentions = [one for one in mentions if one.own or not _is_address(one, texts[one.document])]
    names = [one for one in mentions if one.own or label_kind(one.label) != "number"]
    added = set(_missed(mentions, names, texts))
    everyone = sorted([*mentions, *added])
    before = {
        one: texts[one.document][max(one.start - _LOOK_BACK, 0) : one.start] for one in everyone
    }
    full_names = _FullNames(names, before)
    found = []
    for one in everyone:
        name, (label, weight) = one.text, _vote(one, before[one])
        if not one.own and label_kind(label) != "number":
            if (full := full_names.meant_by(one)) and full.text != bare(name):
                name, label, weight = full.text, full.label, _SHOWN
            elif one in added and label == one.label:
                weight = _ECHO
        found.append(Named(one.document, one.start, one.end, one.text, label, name, weight))
    return found


def bare(text: str) -> str:
    """Without an article, a title or a possessive."""
    return _DRESS.sub("", " ".join(text.split()))


def _is_address(mention: Mention, text: str) -> bool:
    return bool(_NO_NAME.search(mention.text)) or text[mention.start - 1 : mention.start] == "@"


def _vote(mention: Mention, before: str) -> tuple[str, float]:
    """The small pipelines call most words that they don't know a person, even "the Lib Dems"."""
    label, kind = mention.label, label_kind(mention.label)
    if mention.own:
        return label, _OWN
    if kind != "person":
        return label, _SHOWN if kind == "place" and _PLACE_BEFORE.search(before) else _USUAL
    if _TITLE_BEFORE.search(before):
        return label, _SHOWN
    body, place = _INSTEAD_OF_A_PERSON.get(label, (label, label))
    one_word = " " not in bare(mention.text)
    if one_word and _PLACE_BEFORE.search(before):
        return place, _USUAL
    if _ARTICLE_BEFORE.search(before):
        return (label, _ECHO) if one_word else (body, _SHOWN)
    return label, _WEAK if one_word else _USUAL


def _is_full_name(mention: Mention) -> bool:
    words = bare(mention.text).split()
    spelt = all(word[0].isupper() for word in (words[0], words[-1])) if words else False
    plain = all(re.fullmatch(r"[^\W\d][\w.'’-]*", word) for word in words)
    plain = plain and not (len(words) > 2 and _TITLE_BEFORE.search(f"{mention.text} "))
    return label_kind(mention.label) == "person" and 1 < len(words) <= 4 and spelt and plain


def _initials(name: str) -> set[str]:
    """Such as DOD and DD, for Department of Defense."""
    words = re.findall(r"[^\W\d][\w'’]*", name)
    ways = {"".join(word[0] for word in words if every or word[0].isupper()) for every in (0, 1)}
    return {way.upper() for way in ways if len(way) > 1}


def _short_forms(mention: Mention) -> set[str]:
    name = bare(mention.text)
    if _is_full_name(mention):
        return {name.split()[-1]}
    return {one for one in _initials(name) if len(one) > 2}


def _missed(
    mentions: Sequence[Mention], names: Sequence[Mention], texts: dict[int, str]
) -> Iterator[Mention]:
    """The other places where the document spells a name that was found, or a short form of it."""
    labels: dict[str, str] = {}
    for one in names:
        if not one.own:
            labels |= dict.fromkeys({bare(one.text), *_short_forms(one)} - labels.keys(), one.label)
    if not labels:
        return
    words = {number: list(_WORD.finditer(text)) for number, text in texts.items()}
    seen = {word[0] for some in words.values() for word in some}
    by_first_word = defaultdict(list)
    for name in sorted(labels, key=len, reverse=True):
        # A word that the document also has in small letters may only be opening a sentence.
        if len(name) > 1 and name[0].isupper() and name.lower() not in seen:
            by_first_word[(_WORD.match(name) or [name])[0]].append(name)
    taken = {number: bytearray(len(text) + 1) for number, text in texts.items()}
    for one in mentions:
        taken[one.document][one.start : one.end] = b"\1" * (one.end - one.start)
    for number, text in texts.items():
        for word in words[number]:
            for name in by_first_word.get(word[0], ())[:50]:
                start, end = word.start(), word.start() + len(name)
                whole = text.startswith(name, start) and not re.match(
                    r"\w|[.@]\w", text[end : end + 2]
                )
                if whole and not any(taken[number][start:end]):
                    taken[number][start:end] = b"\1" * len(name)
                    yield Mention(number, start, end, name, labels[name])


class _FullNames:
    """The full names of one document, by the short forms that could mean them."""

    def __init__(self, names: Sequence[Mention], before: dict[Mention, str]) -> None:
        self._before = before
        self._people: dict[str, dict[str, Mention]] = defaultdict(dict)
        self._bodies: dict[str, dict[str, Mention]] = defaultdict(dict)
        self._opening_others: set[str] = set()
        self._as_person: set[str] = set()
        self._titles: dict[str, Counter[str]] = defaultdict(Counter)
        for one in sorted(names, key=lambda one: -len(bare(one.text).partition(" ")[0].strip("."))):
            name = bare(one.text)
            words = name.casefold().split()
            if _is_full_name(one):
                self._add_person(one._replace(text=name), words)
            elif len(words) > 1:
                self._opening_others.add(words[0])
                for initials in _initials(name):
                    self._bodies[initials].setdefault(name.casefold(), one)
            elif label_kind(one.label) == "person":
                self._as_person.add(name.casefold())
        for one in before:
            if sex := self._sex(one):
                self._titles[bare(one.text).casefold().rpartition(" ")[2]][sex] += 1

    def _add_person(self, person: Mention, words: list[str]) -> None:
        """T. Blair and Tony C. Blair are Tony Blair. Longer first names come first."""
        first, known = words[0].strip("."), self._people[words[-1]]
        if len(first) > 1 or not any(other.startswith(first) for other in known):
            known.setdefault(first, person)
            self._people[f"{first} "].setdefault(words[-1], person)

    def _sex(self, mention: Mention) -> str | None:
        title = _TITLE_BEFORE.search(self._before[mention]) or _DRESS.match(mention.text)
        return title and title.lastgroup

    def meant_by(self, mention: Mention) -> Mention | None:
        """The full name that the mention can only mean, if the document has one."""
        name = bare(mention.text)
        if (
            _INITIALS.fullmatch(name)
            and len(bodies := self._bodies.get(name.replace(".", ""), {})) == 1
        ):
            return next(iter(bodies.values()))
        words = name.casefold().split()
        if not words or not self._may_be_person(mention, words):
            return None
        people, titles = self._people.get(words[-1], {}), self._titles[words[-1]]
        if len(words) > 1:
            first = words[0].strip(".")
            people = {own: one for own, one in people.items() if own == first or own[0] == first}
        elif not people and not _TITLE_BEFORE.search(self._before[mention]):
            people = self._people.get(f"{words[0]} ", {})
        elif (sex := self._sex(mention)) and any(n > titles[sex] for n in titles.values()):
            return None  # Mrs Blair, where the Blair of the text is a Mr.
        return next(iter(people.values())) if len(people) == 1 else None

    def _may_be_person(self, mention: Mention, words: list[str]) -> bool:
        before, kind = self._before[mention], label_kind(mention.label)
        if len(words) > 1 or _TITLE_BEFORE.search(before):
            return True
        if _PLACE_BEFORE.search(before) or words[0] in self._opening_others:
            return False
        return kind != "place" or words[0] in self._as_person
