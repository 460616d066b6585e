"""A rough reading of English notes: each clause's words, which of them is its verb, and whether it is denied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from prov_memory.model import clause_words as english
from prov_memory.model.english import BASE_FORMS
from prov_memory.model.quantities import QUANTITY, Quantity, quantity
from prov_memory.model.sentences import sentences
from prov_memory.model.terms import stem

MOST_CHARACTERS, MOST_CLAUSES, MOST_WORDS = 500, 4, 16

_TOKEN = re.compile(
    rf"""(?=\S)(?:`(?P<quoted>[^`]+)` | "(?P<said>[^"]+)" | (?P<quantity>(?a:{QUANTITY}))
    | (?P<word>(?:[~.]{{0,2}}/|--?|[.\#@$])?\w+(?:(?:://|[-./\\:@+])[.~]?\w+)*(?:/|\+\+|\#)?)(?P<owns>'s\b)? | [:=])""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE = re.compile(r"[\d_./\\:@#$]|^-")
_BREAK = re.compile(r"; |,? but |, (?:and|so) | [-–—] |: (?=[^:]*\b(?:is|are|has|have)\b)")
_ASIDE = re.compile(
    r"^\W*(?:(?:i|we) (?:think|believe|guess|suspect)|it (?:seems|appears|looks like))\b(?: that)?"
    r"|^\W*(?:note|update|fyi|todo|decision|fact|reminder|important|observation|rule|preference):"
    r"|(?<= )(?:according to|because|as far as|i think|i believe)\b.*|\bthese days\b|\bat the moment\b|\bright now\b",
    re.IGNORECASE,
)
_UNASSERTED = re.compile(
    r"\?\W*$|\b(?:whether|used to|wonder|previously|formerly)\b"
    r"|^\W*(?:what|which|who|why|how|where|(?:is|are) (?:the|it|there|we|you)"
    r"|does(?! not)|did(?! not)|(?:check|see|ask) if)\b",
    re.IGNORECASE,
)
_SPELT_OUT = [
    (re.compile(short, re.IGNORECASE), long)
    for short, long in (
        (r"\b(?:can't|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b|\bno longer\b", " not"),
        (r"'(?:m|re)\b", " are"),
        (r"\b(is|are|not) (?:turned |switched )?on(?=\W*$| (?:in|for|by|at)\b)", r"\1 enabled"),
        (r"\b(is|are|not) (?:turned |switched )?off\b", r"\1 disabled"),
    )
]
_NEEDS_SPELLING = re.compile(r"'|cannot|no longer|\b(?:on|off)\b", re.IGNORECASE)
_GRAMMAR = english.AUXILIARIES | english.DETERMINERS | english.PREPOSITIONS | english.NEGATIONS


@dataclass(slots=True)
class Word:
    """A word that carries meaning, with the small words that came just `before` it."""

    key: str
    text: str
    before: tuple[str, ...]
    quantity: Quantity | None = None
    is_code: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it is neither a quantity, a name nor code."""
        return not (self.quantity or self.is_code or self.text[0].isupper())


@dataclass(slots=True)
class Clause:
    """What is said of a subject. With "is" or "has" alone there is no `verb`, and an order has no `subject`."""

    subject: list[Word]
    verb: Word | None
    rest: list[Word]
    denial: str | None
    past: bool


def clauses(text: str) -> Iterator[Clause]:
    """The first few short clauses of a text that assert something. Questions do not, nor does "it" name a subject."""
    whole, text = len(text) <= MOST_CHARACTERS, text[:MOST_CHARACTERS].replace("’", "'")
    spans = sentences(text)
    said = (" ".join(text[start:end].split()) for start, end in (spans if whole else spans[:-1]))
    parts = (part for sentence in said if not _UNASSERTED.search(sentence) for part in _BREAK.split(sentence))
    for part in islice(parts, MOST_CLAUSES):
        if part.count(" ") > 2 * MOST_WORDS:
            continue
        words, trailing = _words(_ASIDE.sub("", part).strip())
        enough = len(words) > 1 or (words and words[0].before)  # "Is vegetarian", but not "Works"
        if enough and len(words) <= MOST_WORDS and (clause := _clause(words, trailing)):
            yield clause


def _words(text: str) -> tuple[list[Word], list[str]]:
    if _NEEDS_SPELLING.search(text):
        for short, long in _SPELT_OUT:
            text = short.sub(long, text)
    words: list[Word] = []
    small: list[str] = []
    for token in _TOKEN.finditer(text):
        written = token["quoted"] or token["said"] or token["word"] or token[0]
        lower = written.lower()
        if token["quantity"]:
            last = words[-1] if words and not small else None
            named = bool(last and not last.quantity and (last.text[0].isupper() or last.key == "version"))
            read = quantity(token, versioned=named)
            if read.sort == "rate" and lower.startswith(("a ", "an ")) and not any(word.quantity for word in words):
                read = read._replace(sort="duration")  # "takes a week", unlike "$5 a week"
            sort = "number" if read.sort == "version" else read.sort
            word = Word(f"{sort} {[part and float(part) for part in read.parts]}", written, tuple(small), read)
        elif token["quoted"] or token["said"] or (lower not in _GRAMMAR and _CODE.search(written)):
            word = Word(lower.removeprefix("./").rstrip("/"), written, tuple(small), is_code=True)
        elif lower in english.FILLERS:
            continue
        elif lower in _GRAMMAR and not (words and written.isupper() and len(written) == 1):  # "plan A" is a name
            small.append(lower)
            continue
        else:
            key = stem(lower)
            word = Word(english.SAME.get(key, key), written, tuple(small))
        words.append(word)
        small = ["'s"] if token["owns"] else []
    return words, small


def _clause(words: list[Word], trailing: list[str]) -> Clause | None:
    first, place = words[0], _verb_place(words)
    if first.text.lower() in english.PRONOUNS or (not place and english.PRONOUNS.intersection(first.before)):
        return None
    word = words[place]
    lower, helpers = word.text.lower(), english.AUXILIARIES.intersection(word.before)
    participle = (lower.endswith("ed") and not lower.endswith("eed")) or lower in BASE_FORMS or lower == "born"
    participle &= lower != "goes"
    if helpers & (english.BE | english.HAVE):
        inflected = participle or lower.endswith("ing") or lower in ("set", "read", "run")
        is_verb = inflected and word.is_plain and word.before[-1] not in english.DETERMINERS | english.PREPOSITIONS
        past = is_verb and participle and not helpers & english.BE
    else:
        is_verb, past = not (word.quantity or word.is_code), participle and not helpers
    small = [each for word in words for each in word.before] + trailing
    denials = [each for each in small if each in english.NEGATIONS]
    past = (past or bool(helpers & english.PAST)) and lower != "born"
    denial = denials[0] if len(denials) % 2 else None
    return Clause(words[:place], word if is_verb else None, words[place + is_verb :], denial, past)


def _verb_place(words: list[Word]) -> int:
    """Where the subject ends: at an auxiliary, or else at the likeliest verb."""
    for place, word in enumerate(words):
        if not english.AUXILIARIES.isdisjoint(word.before):
            return place
    able = [
        (place, word.text.lower(), stem(word.text) in english.VERBS)
        for place, word in enumerate(words)
        if (word.is_plain or not (place or word.quantity or word.is_code)) and set(word.before) <= english.NEGATIONS
    ]
    inflected = [
        (not known, place)
        for place, lower, known in able
        if (lower.endswith("ed") or lower in BASE_FORMS or (place and lower.endswith("s")))
        and (known or place < len(words) - 1 or lower.endswith("ed"))
    ]
    bare = [(False, place) for place, lower, known in able if known and (place or not lower.endswith("s"))]
    for _, place in bare:
        if place and _follows_plural(words[place - 1].text.lower(), words[place].text.lower()):
            return place
    if bare and bare[0][1] == 0 and (words[0].key in english.LIGHT_VERBS or all(unknown for unknown, _ in inflected)):
        return 0
    ordered = len(words) > 1 and not words[0].before and not english.DETERMINERS.isdisjoint(words[1].before)
    return 0 if ordered else min(inflected or bare, default=(False, 0))[1]


def _follows_plural(before: str, verb: str) -> bool:
    return before in english.ALSO_PLURALS and not (verb.endswith(("s", "ed", "ing")) or verb in english.ALSO_MODIFIERS)
