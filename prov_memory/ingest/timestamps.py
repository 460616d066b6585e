"""A transcript's timestamps: every spelling that has one meaning, and a refusal for the rest."""

import re
from contextlib import suppress
from datetime import datetime

from prov_memory.errors import InvalidInputError
from prov_memory.model.text import quoted
from prov_memory.model.times import from_micros, instant

_FIX = "use ISO 8601, such as 2026-03-01T09:30:00Z, or Unix seconds or milliseconds"
_LONGEST = 100

# The years 2000 to 2099. So narrow a span tells the units apart, and keeps out offsets and spreadsheets' day counts.
_EPOCH_SECONDS = (946_684_800, 4_102_444_800)
_UNITS_PER_SECOND = (1, 10**3, 10**6, 10**9)
_NUMBER = re.compile(r"\d{9,19}(\.\d+)?", re.ASCII)

_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
_MONTH_NUMBERS = {
    spelling: number for number, month in enumerate(_MONTHS.split(), 1) for spelling in (month, month[:3], month[:4])
}
_WEEKDAY = re.compile(r"\b(MON|TUES?|WED(NES)?|THU(RS?)?|FRI|SAT(UR)?|SUN)(DAY)?\b")
_FILLER = re.compile(r"(?<=\d)(ST|ND|RD|TH|T$)|\b(AT|OF)\b|[-/.,()年月日]")
_CLOCK = re.compile(
    r"(?<!\d)(?P<hour>\d\d?)(?P<rest>:\d\d(:\d\d([.,]\d+)?)?) ?(?P<half>[AP](?=\.?M))?(\.?M\.?)?"
    r" ?(Z|UTC|GMT)? ?(?P<offset>[-+]\d\d(:?\d\d)?)?(?(offset)( \(.*\))?)"
)


def timestamp(given: object) -> datetime | None:
    """Read a message's `timestamp`. A blank one is None, and one without a zone is UTC."""
    if isinstance(given, str):
        given = " ".join(given.split())
    if given is None or given == "":
        return None
    if moment := _from_epoch(given):
        return moment
    spelt = _as_iso(given) if isinstance(given, str) and len(given) <= _LONGEST else None
    try:
        return instant(spelt or given, "timestamp")
    except InvalidInputError:
        raise InvalidInputError(
            f"the timestamp {quoted(given)} is not a time with a clear year and zone; {_FIX}"
        ) from None


def _from_epoch(given: object) -> datetime | None:
    if isinstance(given, str) and _NUMBER.fullmatch(given):
        given = float(given) if "." in given else int(given)
    if isinstance(given, int | float):
        first, last = _EPOCH_SECONDS
        for units in _UNITS_PER_SECOND:
            if first * units <= given < last * units:
                return from_micros(round(given * 10**6) // units)
    return None


def _as_iso(given: str) -> str | None:
    """Respell a date of three parts, with or without a time of day. None if it is anything else."""
    text, time_of_day = given.upper(), ""
    if clock := _CLOCK.search(text):
        hour = int(clock["hour"])
        if clock["half"] and hour <= 12:
            hour = hour % 12 + (12 if clock["half"] == "P" else 0)
        time_of_day = f"T{hour:02}{clock['rest']}{clock['offset'] or ''}"
        text = text[: clock.start()] + text[clock.end() :]
    days = _readings(_FILLER.sub(" ", _WEEKDAY.sub(" ", text)).split())
    if len(days) > 1:
        raise InvalidInputError(f"the timestamp {quoted(given)} is ambiguous: {' or '.join(sorted(days))}; {_FIX}")
    return days.pop() + time_of_day if days else None


def _readings(parts: list[str]) -> set[str]:
    """The days that year-month-day, day-month-year and month-day-year make of `parts`."""
    days: set[str] = set()
    if len(parts) == 3:
        for year, month, day in (parts, parts[::-1], [parts[2], parts[0], parts[1]]):
            if len(year) == 4:
                with suppress(ValueError):
                    spelt = f"{year}-{_MONTH_NUMBERS.get(month) or int(month):02}-{int(day):02}"
                    days.add(instant(spelt, "timestamp").date().isoformat())
    return days
