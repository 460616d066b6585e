"""A query, read: the terms that it looks for, and the dates that it names."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from prov_memory.model.english import EVERYDAY, MONTHS
from prov_memory.model.terms import JOINT, chunks, is_stop_word, is_unspaced, stem, terms, terms_of
from prov_memory.recall.kin import kin
from prov_memory.storage.search import date_term

_MOST_TERMS = 128
_EVERYDAY_WEIGHT, _PAIR_WEIGHT = 0.5, 0.5

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_DAY = r"(?:[0-2]?\d|3[01])(?!\d)"
_DATE = re.compile(
    rf"""\b(?P<iso_year>\d{{4}})-(?P<iso_month>0[1-9]|1[0-2])(?:-(?P<iso_day>\d\d))?(?!\d)
       | \b(?:(?P<day>{_DAY})(?:st|nd|rd|th)?\s+(?:of\s+)?|(?P<within>(?:in|of|during|since|last)\s+))?
         (?P<month>{_MONTH})\b\.?(?:\s+(?P<later_day>{_DAY})(?:st|nd|rd|th)?)?(?:,?\s*(?P<year>\d{{4}})\b)?""",
    re.VERBOSE | re.IGNORECASE,
)
_AS_A_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+\b|^Go\b(?! +(?:ahead|back|for|on|through|to|with)\b)")
"""A capital inside a sentence, as in "install Make"; and the one everyday word that often begins a query as a name."""
_WORD = re.compile(r"[A-Za-z0-9]+")
_WHEN = re.compile(r"\W*(?:when|how long|(?:what|which) (?:day|date|month|year))\b", re.IGNORECASE)


class Question(NamedTuple):
    """What a query asks for."""

    weights: dict[str, float]
    """Its terms, each with how much it counts beside its rarity."""
    anchors: frozenset[str]
    """The terms that can be the reason for a match."""
    dates: tuple[str, ...]
    asks_when: bool
    kin: dict[str, list[str]]
    """For some terms, others that can stand in for them."""


def question(query: str) -> Question:
    """Read a query as plain words."""
    pieces = chunks(query)
    telling = [chunk for chunk in pieces if not is_stop_word(chunk)] or pieces
    found = list(dict.fromkeys(term for chunk in telling for term in _sought(terms_of(chunk))))
    if len(found) > _MOST_TERMS:  # a long prompt says what it wants at its start or its end
        found = found[: _MOST_TERMS // 2] + found[-_MOST_TERMS // 2 :]
    everyday = _everyday().difference(map(stem, _AS_A_NAME.findall(query[:10_000])))
    weights = {term: _EVERYDAY_WEIGHT if term in everyday else _PAIR_WEIGHT if JOINT in term else 1.0 for term in found}
    named = list(_DATE.finditer(query[:10_000]))
    dates = tuple(dict.fromkeys(term for match in named for term in _date_terms(match)))[:8]
    of_dates = {term for match in named if dates and not _may_be_a_name(match) for term in terms(match[0])}
    anchors = weights.keys() - everyday - of_dates or ({*dates, *of_dates} if dates else weights)
    words = dict.fromkeys(_WORD.findall(" ".join(telling)))
    related = {term: others for word in words if (term := stem(word)) in weights and (others := kin(word))}
    return Question(weights, frozenset(anchors), dates, bool(_WHEN.match(query)), related)


def _sought(terms: tuple[str, ...]) -> Iterator[str]:
    """Without spaces, a character alone means too little, unless it is all that was asked."""
    paired = {
        part for term in terms if JOINT in term and all(map(is_unspaced, parts := term.split(JOINT))) for part in parts
    }
    return (term for term in terms if term not in paired)


@cache
def _everyday() -> frozenset[str]:
    return frozenset(map(stem, EVERYDAY))


def _may_be_a_name(found: re.Match[str]) -> bool:
    """As in "the manager of Jan"."""
    return found[0].casefold().rstrip(".").split() == ["of", (found["month"] or "").casefold()]


def _date_terms(found: re.Match[str]) -> Iterator[str]:
    """A month's name counts only beside a day, a year or a word such as "in": "may" and "march" are words too."""
    year, day = found["iso_year"] or found["year"], found["iso_day"] or found["day"] or found["later_day"]
    if year or day or found["within"]:
        name = (found["month"] or "")[:3].casefold()
        month = int(found["iso_month"] or [each[:3] for each in MONTHS].index(name) + 1)
        yield date_term(int(year) if year else None, month)
        if day:
            yield date_term(None, month, int(day))
