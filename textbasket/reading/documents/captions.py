"""WebVTT and SRT as turns: what one speaker says before another does."""

import html
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from textbasket.core.errors import DataError
from textbasket.reading.documents.records import documents_table, read_export
from textbasket.reading.files import File
from textbasket.reading.table import Table

_TIMING = re.compile(r"(?m)^ *\d[\d:.,]+ *-->.*")
_VOICE = re.compile(r"<v(?:\.[\w-]+)* +([^<>]+)>")
_STYLE = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")
_LABEL = re.compile(r"(?:>>|-)? *\[?([^\W_][^:：\[\]!?]{0,59}?|\+[\d ]+)\]?(?::(?: +|$)|：)")
_SOUND = re.compile(r"\[[^\[\]]*\]|>>|[♪♫]")
_MOST_WORDS_IN_NAME = 7


@dataclass
class _Cue:
    start: float
    end: float
    speaker: str
    lines: list[str]


def captions_table(file: File, encoding: str | None, kind: str) -> Table:
    """`kind` is vtt or srt."""
    cues = _without_rolling(_cues(file, read_export(file, encoding), kind))
    turns = _turns(cues if any(cue.speaker for cue in cues) else _with_labels(cues))
    if not turns:
        raise DataError(f"{file.name} has no cue with any speech.")
    columns = {
        "text": [" ".join(turn.lines) for turn in turns],
        "speaker": [turn.speaker for turn in turns],
        "time": [_clock(int(turn.start)) for turn in turns],
        "start": [f"{turn.start:.3f}" for turn in turns],
        "end": [f"{turn.end:.3f}" for turn in turns],
    }
    return documents_table(file, columns)


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _cues(file: File, source: str, kind: str) -> list[_Cue]:
    name = "WebVTT" if kind == "vtt" else "SRT"
    advice = "Mend it, or add --input-format txt to read all of it as text."
    # A blank line below the times, as YouTube writes, would part a cue from its words.
    source = re.sub(r"(-->.*\n)\s*\n(?!.*-->|.*\n.*-->|NOTE\b)", r"\1", source)
    try:
        captions = webvtt.from_buffer(source.split("\n"), format=kind).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise DataError(f"{file.name} is not {name} ({error}). {advice}") from error
    if (timings := len(_TIMING.findall(source))) > len(captions):
        raise DataError(
            f"{file.name} has {timings:,} cues, and only {len(captions):,} are {name}. {advice}"
        )
    cues = []
    for caption in captions:
        start, end = (at.in_milliseconds() / 1000 for at in (caption.start_time, caption.end_time))
        pieces = ["", *_VOICE.split(caption.raw_text)]
        for voice, said in zip(pieces[::2], pieces[1::2], strict=True):
            lines = [" ".join(line.split()) for line in _plain(said).split("\n")]
            if any(lines):
                cues.append(_Cue(start, end, _plain(voice).strip(), list(filter(None, lines))))
    return cues


def _plain(text: str) -> str:
    return html.unescape(_STYLE.sub("", text))


def _without_rolling(cues: list[_Cue]) -> list[_Cue]:
    """Live captions scroll, so each cue shows the last one's line again."""
    again = [after.lines[0] == before.lines[-1] for before, after in pairwise(cues)]
    scrolls = any(repeats and cue.lines[1:] for repeats, cue in zip(again, cues[1:], strict=True))
    if not scrolls or 2 * sum(again) <= len(again):
        return cues
    fresh = (
        replace(cue, lines=cue.lines[repeats:])
        for cue, repeats in zip(cues, [False, *again], strict=True)
    )
    return [cue for cue in fresh if cue.lines]


def _with_labels(cues: list[_Cue]) -> list[_Cue]:
    """With the speakers of lines that begin `Name:`."""
    firsts = [_label(cue.lines[0]) for cue in cues]
    labels = Counter(filter(None, (_label(line) for cue in cues for line in cue.lines)))
    # Meeting programs name every cue, and leave out the name where they don't know it.
    names_all = 2 * sum(map(bool, firsts)) > len(cues)
    # Typists name the first speaker, and then only a change.
    names_changes = not names_all and len(labels) > 1 and firsts[0].istitle() | firsts[0].isupper()
    opening = set(firsts) if names_all else set()
    names = {
        label
        for label, count in labels.items()
        if label in opening or label.isupper() or (label.istitle() and (count > 2 or names_changes))
    }
    labelled, speaker = [], ""
    for cue in cues:
        labelled.append(replace(cue, speaker=speaker * names_changes, lines=[]))
        for line in cue.lines:
            if (label := _label(line)) in names:
                speaker, line = label, _LABEL.sub("", line, count=1)
                labelled.append(replace(cue, speaker=speaker, lines=[]))
            labelled[-1].lines.append(line)
    return labelled


def _label(line: str) -> str:
    found = _LABEL.match(line)
    return found[1].strip() if found and len(found[1].split()) <= _MOST_WORDS_IN_NAME else ""


def _turns(cues: list[_Cue]) -> list[_Cue]:
    """A cue whose speaker is not known is a turn of its own."""
    turns: list[_Cue] = []
    for cue in cues:
        if not (said := " ".join(_SOUND.sub(" ", " ".join(cue.lines)).split())):
            continue
        if turns and cue.speaker and cue.speaker == turns[-1].speaker:
            turns[-1].lines.append(said)
            turns[-1].end = cue.end
        else:
            turns.append(replace(cue, lines=[said]))
    return turns
