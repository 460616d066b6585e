"""Other forms of a query's word that the stemmer leaves apart. They are looked up beside it, and are not indexed."""

import re
from functools import cache

from prov_memory.model.english import SHORT_FORMS
from prov_memory.model.terms import stem

_ENDINGS = (
    (r"([a-z]+[aeo])i", ("y", "yment")),  # deploy is `deploi`, deployment `deploy`, and payment `payment`
    (r"([a-z]+[aeo])y(?:ment)?", ("i",)),
    (r"([a-z]{3,}(?:[or]g|om|aph|teg))i", ("",)),  # allergy is `allergi`, and allergic `allerg`
    (r"([a-z]{3,}(?:[or]g|om|aph|teg))", ("i",)),
)


@cache
def _short_forms() -> dict[str, str]:
    pairs = [(stem(short), stem(whole)) for short, whole in SHORT_FORMS]
    return dict(pairs) | {whole: short for short, whole in pairs}


def kin(term: str) -> list[str]:
    """The terms that mean what this one does."""
    found = [_short_forms()[term]] if term in _short_forms() else []
    for pattern, endings in _ENDINGS:
        if match := re.fullmatch(pattern, term):
            found += [match[1] + ending for ending in endings]
    return found
