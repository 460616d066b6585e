"""Times: always aware, always UTC, to the microsecond."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta

from prov_memory.errors import InvalidInputError
from prov_memory.model.text import quoted

TimeLike = datetime | date | str
Clock = Callable[[], datetime]

TICK = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> datetime:
    """The system's clock."""
    return datetime.now(UTC)


def instant(given: object, field: str) -> datetime:
    """Read a datetime, a date or an ISO 8601 string. One without a zone is UTC."""
    try:
        moment = datetime.fromisoformat(given.strip().upper()) if isinstance(given, str) else given
        if isinstance(moment, datetime):
            return moment.replace(tzinfo=UTC) if moment.utcoffset() is None else moment.astimezone(UTC)
        if isinstance(moment, date):
            return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
    except (ValueError, OverflowError):
        pass
    raise InvalidInputError(
        f"{field} is not a time: {quoted(given)}; use ISO 8601, such as 2026-03-01 or 2026-03-01T09:30:00+01:00"
    )


def optional_instant(given: object, field: str) -> datetime | None:
    """Like `instant`, but None passes."""
    return None if given is None else instant(given, field)


def iso(moment: datetime) -> str:
    """The one spelling of a time in RDF and JSON: `Z`, and no trailing zeros, which Oxigraph would rewrite."""
    text = moment.replace(tzinfo=None).isoformat()
    return (text.rstrip("0") if moment.microsecond else text) + "Z"


def short(moment: datetime) -> str:
    """A time for people: the date, with hours and minutes unless it is midnight."""
    day = moment.date().isoformat()
    return f"{day} {moment:%H:%M}Z" if moment.hour or moment.minute else day


def micros(moment: datetime) -> int:
    """Microseconds since 1970, which sort as times do."""
    return (moment - _EPOCH) // TICK


def from_micros(count: int) -> datetime:
    """The inverse of `micros`."""
    return _EPOCH + count * TICK
