"""WhatsApp's exports, from Android and iOS: what people wrote, without what the app did."""

import re
from collections import Counter

import numpy as np

from textbasket.core.errors import DataError
from textbasket.reading.cells import strings
from textbasket.reading.documents.records import documents_table, read_export
from textbasket.reading.files import File
from textbasket.reading.table import Table
from textbasket.reading.values.column import encode
from textbasket.reading.values.times import parse_times

_APP_MARK = "\u200e"
"""iOS puts this left-to-right mark before whatever it writes itself."""
_DIRECTIONS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_MORNING = r"a\.?\s?m\.?|vorm\.|morgens|nachts|öö|π\.μ\.|ص|[上早]午|早上|凌晨|清晨|午前|오전"
_LATER = r"p\.?\s?m\.?|nachm\.|mittags|abends|ös|μ\.μ\.|م|[下中]午|晚上|傍晚|午後|오후"
_HALF = rf"(?i:{_MORNING}|{_LATER})"
# [14/03/2022, 09:01:22] on iOS, and 14/03/2022, 09:01 - on Android, as each locale spells them.
_STAMP = re.compile(
    r"(?m)^[\u200e\u200f]*(?P<ios>\[)?"
    r"(?P<a>\d{1,4})\u200f?(?P<mark>[./-]) ?(?P<b>\d\d?)\u200f?[./-] ?(?P<c>\d{1,4})\.?"
    rf"(?P<comma>[,،])? (?:(?:à|às|klo|kl\.|um) )?(?P<before>{_HALF})? ?"
    rf"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?[^\S\n]?(?P<after>{_HALF})?"
    r"(?(ios)\]|(?: [-–]|:)) "
)
# A notice has no sender, though it may quote a group's name that holds a colon.
_SENDER = re.compile(r'((?:[^:\n"“„«]|["“„«][^:\n"“”»]*["“”»]){1,80}):(?: |$)', re.MULTILINE)
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\b")
_FILE = r".*\.(?:jpe?g|png|gif|webp|mp[34]|opus|m4a|aac|ogg|vcf|pdf|docx?|xlsx?|pptx?|txt|csv|zip)"
_ATTACHED = "attached|angehängt|adjunt|anex|joint|allegat|bijgevoegd|terlampir|ekli|добавлен"
_PLACEHOLDERS = re.compile(
    # <Media omitted>, <attached: 1.jpg> and <This message was edited>, in any language.
    r"(?im)<(?=[^<>\n]*[ :\u3040-\ud7ff])[^\W\d_][^<>\n]*+>$"
    r"|\A[A-Z]{3}-\d{8}-WA\d+\.\w+ \(.*\)$"
    rf"|\A(?P<file>{_FILE}) \((?=[^()\n]*(?:{_ATTACHED}))[^()\n]+\)(?:\n(?P=file))?$"
    rf"|\A{_FILE}(?: •.*| document omitted| <.*>)$"
    r"|\A[\w ]{1,20}: https://(?:maps\.google\.com/\?q=|foursquare\.com/v/)\S+$"
    r"|\A(?-i:POLL):$|^(?-i:OPTION): |(?<=\S) \(\d+ votes?\)$"
)
# These bear no sign but their words.
_NOTICES = re.compile(
    r"(?i)(?:null|(?:this message was|you) deleted(?: this message)?|waiting for this message"
    r"|missed (?:group )?(?:voice|video) call|live location shared"
    r"|messages and calls are end-to-end encrypted\..*"
    r"|(?:image|audio|video|gif|sticker|document|contact card) omitted"
    r"|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht"
    r"|verpasster (?:sprach|video)anruf|live-standort wird geteilt"
    r"|(?:bild|audio|video|gif|sticker|dokument) weggelassen"
    r"|se eliminó este mensaje|este mensaje fue eliminado|eliminaste este mensaje"
    r"|(?:video)?llamada perdida|(?:imagen|audio|video|sticker) omitid[oa]"
    r"|(?:es[st]a )?mensagem (?:foi )?apagada|você apagou es[st]a mensagem"
    r"|chamada de (?:voz|vídeo) perdida"
    r"|ce message a été supprimé|vous avez supprimé ce message|appel (?:vocal|vidéo) manqué"
    r"|questo messaggio è stato eliminato|hai eliminato questo messaggio"
    r"|dit bericht is verwijderd|(?:u|je) hebt dit bericht verwijderd"
    r"|pesan ini (?:telah )?dihapus|bu mesaj silindi|данное сообщение удалено)\.?"
)
_MARKED_END = re.compile(rf"{_APP_MARK}[^\W\d_]+(?: [^\W\d_]+){{1,3}}\Z")
_LEFT_OUT = "Left out {rows} that WhatsApp wrote itself: notices, and media or deleted messages."


def starts_as_chat(head: str, name: str) -> bool:
    """Logs and diaries have dated lines too, so most of them must name a sender."""
    if not (first := _STAMP.match(head.lstrip())):
        return False
    if re.search(r"(?i)whatsapp|(^|/)_chat\.txt", name) or _APP_MARK in head:
        return True
    found = [_SENDER.match(head, stamp.end()) for stamp in _STAMP.finditer(head)]
    senders = [sender[1] for sender in found if sender]
    as_logs_do = len(first["a"]) == 4 and first["mark"] == "-" and first["second"]
    if (as_logs_do and not first["comma"]) or any(map(_LOG_LEVEL.search, senders)):
        return False
    return 2 * len(senders) >= len(found) or "WhatsApp" in head.lstrip().partition("\n")[0]


def chat_table(file: File, encoding: str | None) -> Table:
    source = read_export(file, encoding)
    stamps = list(_STAMP.finditer(source))
    if not stamps or stamps[0].start():
        raise DataError(
            f"{file.name} does not begin as a WhatsApp chat does, with a date and a time. Add "
            "--input-format txt to read it as text."
        )
    ends = [*(stamp.start() for stamp in stamps[1:]), len(source)]
    entries = [source[stamp.end() : end].strip() for stamp, end in zip(stamps, ends, strict=True)]
    senders = [_SENDER.match(entry) for entry in entries]
    # An editor may have lost or moved the marks. A notice that lacks one shows that.
    marked = bool(stamps[0]["ios"]) and all(
        sender or entry.startswith(_APP_MARK) or not entry
        for sender, entry in zip(senders, entries, strict=True)
    )
    texts, speakers, times = [], [], []
    for stamp, sender, entry in zip(stamps, senders, entries, strict=True):
        if sender and (text := _written(entry[sender.end() :], marked)):
            texts.append(text)
            speakers.append(" ".join(_DIRECTIONS.sub("", sender[1]).lstrip("~").split()))
            times.append(_time(stamp))
    if not texts:
        raise DataError(f"{file.name} is a WhatsApp chat in which nobody wrote any text.")
    columns = {"text": texts, "speaker": speakers, "time": _in_iso(times, file.name)}
    remarks = Counter({_LEFT_OUT: len(stamps) - len(texts)})
    # A chat's folder is named after a person, and a page may group by folders.
    return documents_table(file, columns, remarks, with_folder=False)


def _written(message: str, marked: bool) -> str:
    """What the sender typed, if anything."""
    if marked and message.startswith(_APP_MARK):
        return ""
    typed = _DIRECTIONS.sub("", _MARKED_END.sub("", message) if marked else message).strip()
    typed = _PLACEHOLDERS.sub("", typed).strip()
    return "" if _NOTICES.fullmatch(typed) else typed


def _time(stamp: re.Match[str]) -> str:
    """The date in its own order, and the time on a 24-hour clock, both in ASCII digits."""
    hour = int(stamp["hour"])
    if half := stamp["before"] or stamp["after"]:
        noon_or_later = re.fullmatch(_LATER, half, re.IGNORECASE) and (half, hour) != ("中午", 11)
        hour = hour % 12 + 12 * bool(noon_or_later)
    date = stamp["mark"].join(f"{int(stamp[part]):02}" for part in "abc")
    return f"{date} {hour:02}:{int(stamp['minute']):02}:{int(stamp['second'] or 0):02}"


def _in_iso(times: list[str], source: str) -> list[str]:
    """Each phone has its own order of day and month, so each chat settles it, if it can."""
    try:
        seconds = parse_times(encode("time", strings(times)), None, source).per_row(local=True)
    except DataError:
        return times  # A stage that needs them will ask for --date-format.
    return list(np.char.replace(seconds.astype("datetime64[s]").astype(str), "T", " ").tolist())
