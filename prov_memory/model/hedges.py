"""Find the words with which an English text says how sure it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from prov_memory.model.hedge_words import BOOSTERS, HEDGES, NEGATION, Rule

# Inline code, or a word with all that is joined to it, so that `src/maybe.py` and `--likely` match no rule.
_TOKEN = r"`[^`\n]{1,200}+`|(?:(?<![\w.-])(?:--?|[./\\$@#]))?\w++(?:(?:::|['./\\@=-])\w++)*+[(/=]?|~"
_EMPHASIS = r"_(?<!\w_)([^\W_][^_\n]{0,200}+)_(?!\w)"

# A rule sees this many characters on each side of its word, which keeps the whole scan linear.
_REACH = 64


@dataclass(frozen=True)
class Cue:
    """A hedge or a booster as it was written: `text` is the source's `[start:end]`."""

    text: str
    start: int
    end: int


def hedges(text: str) -> tuple[Cue, ...]:
    """The uncertainty cues in `text`, in order and not overlapping. English only.

    >>> [cue.text for cue in hedges("I think the May 20th build may be broken.")]
    ['I think', 'may']
    """
    return tuple(cue for cue, hedging in _cues(text) if hedging)


def boosters(text: str) -> tuple[Cue, ...]:
    """The certainty cues in `text`, in order and not overlapping. A negated one is a hedge instead.

    >>> [cue.text for cue in boosters("It is definitely DNS, though the fix is not certain.")]
    ['definitely']
    """
    return tuple(cue for cue, hedging in _cues(text) if not hedging)


def _cues(text: str) -> Iterator[tuple[Cue, bool]]:
    """Each cue, and whether it hedges. Where several rules fit a word, the first wins."""
    # U+0130 is the one character that grows when lowered, which would shift every later span.
    lowered = text.replace("\u0130", "I").replace("\u2019", "'").lower()
    lowered = _pattern(_EMPHASIS).sub(r"*\1*", lowered)  # Markdown's underscores make no identifier
    rules = _rules()
    taken = 0
    for token in _pattern(_TOKEN).finditer(lowered):
        if token[0] not in rules or token.start() < taken:
            continue
        for rule, hedging in rules[token[0]]:
            span = _match(rule, text, lowered, *token.span())
            if span is None:
                continue
            start, end = span
            if not hedging and (negation := _preceding(NEGATION, lowered, start)):
                start, hedging = negation.start(), True
            if start < taken:
                start = token.start()
            taken = end
            yield Cue(text[start:end], start, end), hedging
            break


def _match(rule: Rule, text: str, lowered: str, start: int, end: int) -> tuple[int, int] | None:
    """The span of the cue that `rule` makes of the word at `[start:end]`, if it fits there."""
    if rule.lower_case and text[start].isupper() and not _shouted(text, start, end):
        return None
    if rule.not_before and _pattern(rule.not_before).match(lowered, end, end + _REACH):
        return None
    if rule.tail:
        if not (tail := _pattern(rule.tail).match(lowered, end, end + 3 * _REACH)):
            return None
        end = tail.end()
    if rule.after and not _preceding(rule.after, lowered, start):
        return None
    if rule.not_after and _preceding(rule.not_after, lowered, start):
        return None
    if rule.lead:
        if not (lead := _preceding(rule.lead, lowered, start)):
            return None
        start = lead.start()
    return start, end


def _shouted(text: str, start: int, end: int) -> bool:
    """Whether the word's capitals are merely those of the text around it."""
    return text[max(0, start - 8) : end + 8].isupper()


def _preceding(source: str, lowered: str, position: int) -> re.Match[str] | None:
    return _pattern(source, backward=True).search(lowered, max(0, position - _REACH), position)


@cache
def _pattern(source: str, *, backward: bool = False) -> re.Pattern[str]:
    """Compile on first use, so that a process pays only for the rules whose words it meets."""
    source = source.replace(" ", r"\s++")
    return re.compile(rf"(?<![\w'])(?:{source})\Z" if backward else source)


@cache
def _rules() -> dict[str, list[tuple[Rule, bool]]]:
    by_word: dict[str, list[tuple[Rule, bool]]] = {}
    for rules, hedging in ((HEDGES, True), (BOOSTERS, False)):
        for rule in rules:
            for word in rule.words.split():
                by_word.setdefault(word, []).append((rule, hedging))
    return by_word
