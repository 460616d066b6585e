"""Text as the full-text index takes it, and a user's query as text rather than search syntax."""

import re
from itertools import pairwise

from prov_memory.model.text import STOP_WORDS, normalized, storable

_MAX_TERMS = 128
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff]+)")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~\u2010-\u2027\u3000-\u303f]+")


def indexed(text: str) -> str:
    """The tokenizer does not split Chinese, Japanese or Korean, so each such character becomes a word."""
    if text.isascii():
        return text
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", normalized("NFKC", text))


def match_expression(query: str) -> str | None:
    """An FTS5 expression for any of the query's words. None if it has no words."""
    terms: list[str] = []
    pieces = _UNSPACED.split(normalized("NFKC", storable(query)).lower())
    for chunk in " ".join(pieces[::2]).split():
        words = [word for word in _PUNCTUATION.split(chunk) if any(map(str.isalnum, word))]
        terms += [" ".join(words), *words] if words else []  # `a/b.py` ranks best where its parts are together
    for run in pieces[1::2]:
        terms += [" ".join(pair) for pair in pairwise(run)] or [run]
    telling = [term for term in terms if not STOP_WORDS.issuperset(term.split())] or terms
    return " OR ".join(f'"{term}"' for term in list(dict.fromkeys(telling))[:_MAX_TERMS]) or None


def phrase_expression(text: str) -> str | None:
    """An FTS5 expression for the first of these words, in their order. None if there are no words."""
    start = " ".join(indexed(storable(text)).replace('"', " ").split()[:_MAX_TERMS])
    return f'text: "{start}"' if any(map(str.isalnum, start)) else None
