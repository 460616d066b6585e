"""Whether a literal is spelt as its XML Schema datatype requires. One of an unknown datatype passes."""

import calendar
import re

from prov_memory.rdf.terms import Literal
from prov_memory.rdf.vocab import XSD

_DECIMAL = r"[+-]?(\d+(\.\d*)?|\.\d+)"
_YEAR, _MONTH, _DAY = r"(?P<year>-?([1-9]\d{3,}|0\d{3}))", "(?P<month>0[1-9]|1[0-2])", r"(?P<day>0[1-9]|[12]\d|3[01])"
_DATE, _TIME = f"{_YEAR}-{_MONTH}-{_DAY}", r"(([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?|24:00:00(\.0+)?)"
_ZONE = r"(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00))"
_MONTHS, _SECONDS = r"(\d+Y)?(\d+M)?", r"(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?"
_ANY = float("inf")

_RANGES: dict[str, tuple[float, float]] = {
    "integer": (-_ANY, _ANY),
    "nonNegativeInteger": (0, _ANY),
    "positiveInteger": (1, _ANY),
    "nonPositiveInteger": (-_ANY, 0),
    "negativeInteger": (-_ANY, -1),
}
for _name, _bits in {"Byte": 8, "Short": 16, "Int": 32, "Long": 64}.items():
    _RANGES[_name.lower()] = -(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1
    _RANGES["unsigned" + _name] = 0, 2**_bits - 1

_PATTERNS = {
    **dict.fromkeys(_RANGES, r"[+-]?\d+"),
    **dict.fromkeys(("double", "float"), rf"{_DECIMAL}([eE][+-]?\d+)?|[+-]?INF|NaN"),
    "decimal": _DECIMAL,
    "boolean": "true|false|0|1",
    "dateTime": f"{_DATE}T{_TIME}{_ZONE}?",
    "dateTimeStamp": f"{_DATE}T{_TIME}{_ZONE}",
    "date": f"{_DATE}{_ZONE}?",
    "time": f"{_TIME}{_ZONE}?",
    "gYear": f"{_YEAR}{_ZONE}?",
    "gYearMonth": f"{_YEAR}-{_MONTH}{_ZONE}?",
    "gMonth": f"--{_MONTH}{_ZONE}?",
    "gMonthDay": f"--{_MONTH}-{_DAY}{_ZONE}?",
    "gDay": f"---{_DAY}{_ZONE}?",
    "duration": f"-?P(?=.){_MONTHS}{_SECONDS}",
    "yearMonthDuration": f"-?P(?=.){_MONTHS}",
    "dayTimeDuration": f"-?P(?=.){_SECONDS}",
    "hexBinary": "([0-9A-Fa-f]{2})*+",
}


def is_well_typed(literal: Literal) -> bool:
    """Whether the literal has a value."""
    name = literal.datatype.removeprefix(XSD)
    if name not in _PATTERNS:
        return True
    match = re.fullmatch(_PATTERNS[name], literal.lexical.strip(" \t\r\n"), re.ASCII)
    if match is None:
        return False
    if name in _RANGES:
        digits = match[0].lstrip("+-").lstrip("0")[:30]  # longer than any bound, and short enough for `int`
        return _RANGES[name][0] <= int(digits or 0) * (-1 if match[0][0] == "-" else 1) <= _RANGES[name][1]
    parts = match.groupdict()
    if "month" in parts and "day" in parts:
        year = 2000 + int(parts.get("year", "0")[-4:]) % 400
        return int(parts["day"]) <= calendar.monthrange(year, int(parts["month"]))[1]
    return True
