"""The English of doubt and certainty: which words count, and in what company."""

from typing import NamedTuple


class Rule(NamedTuple):
    """Any of `words` is a cue where its neighbours fit.

    The other strings are regular expressions over lowered text, in which a space stands for any run of white space.
    """

    words: str
    lead: str = ""  # must come just before, and is part of the cue
    tail: str = ""  # must come just after, and is part of the cue unless it is a lookahead
    after: str = ""  # must come just before
    not_after: str = ""
    not_before: str = ""
    lower_case: bool = False  # with a capital it is a name, a month or the MAY of a specification


_OPENING = r"(?:^|(?<=[.!?:;\n]))[\s*>\"(-]*+"
_CLAUSE_END = r"\s*+(?:[.,;:!?)\n—]|$)"
_NOT = r"(?:not|never|cannot|\w+n't|no longer)"
_BE = r"(?:is|are|was|were|be|been|being|\w+'s|\w+'re|remains?)"
_ADVERB = r"(?:(?:\w+ly|also|still|just|now|then|thus|therefore|often|do|did|even|always) )?"
_SPEAKER = rf"(?:i|we)(?:'d|'m|'re|'ve| would| am| are| was| were| have| had)? {_ADVERB}"
_DETERMINER = r"(?:a|an|the|all|any|every|each|its|their|our|your|my)"
_OBJECT = r"(?:the|a|an|this|these|it|we|you|they|there|i)\b"
_NUMBER = (
    r"(?:[$€£]?\d|(?:two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|forty|fifty|sixty|half"
    r"|noon|midnight|(?:an?|one) (?:second|minute|hour|day|week|month|year|dozen|hundred|thousand|million|third))\b)"
)
_CHECKED = "verified confirmed tested checked validated reproduced measured proven proved established"
_PERMITTED = r" (?:not )?(?:only|now|never|freely|proceed|be (?:used|omitted|shared|copied))\b"
_STATE = r"(?:not )?(?:be|have|need|want|find|see|notice|get|know|remember|recall|hit|lose|run into|experience|well)\b"

NEGATION = (
    rf"(?:{_NOT}|no|nothing|hardly|far from|less than|almost|nearly|fairly|pretty|reasonably) "
    r"(?:(?:yet|be|been|so|too|very|quite|at all|\w+ly|100%|say|know|tell) ){0,3}"
)

HEDGES = (
    # Words that do nothing but hedge.
    Rule("probably perhaps maybe possibly presumably apparently seemingly supposedly allegedly reportedly arguably"),
    Rule("conceivably plausibly potentially putatively tentatively ostensibly purportedly hypothetically hopefully"),
    Rule("likely unlikely probable improbable plausible conceivable putative tentative speculative presumptive"),
    Rule("unsure uncertain unclear doubtful dubious questionable debatable inconclusive"),
    Rule("unverified unconfirmed untested unproven unsubstantiated anecdotally theoretically provisionally"),
    Rule("iirc afaik afaict afaics imo imho idk dunno prolly methinks tbc tbd"),
    # Modal verbs, except for permission, requests and past ability.
    Rule("may", after=rf"(?:you|i|we) {_ADVERB}", tail=rf"(?= {_ADVERB}{_STATE})"),
    Rule("may", after=_OPENING, tail=r"(?= (?:not|be|have|need|require|take|cause|fail|break)\b)"),
    Rule(
        "may",
        lower_case=True,
        not_after=r"(?:you|in|of|since|until|by|from|last|next|early|late|\d+(?:st|nd|rd|th)|nobody|no one) "
        r"|only (?:[\w-]+ ){1,3}",
        not_before=rf" (?:\d|(?:i|we|you)\b)|{_PERMITTED}|\s*+[.!?]",
    ),
    Rule("might mightn't might've could've", not_after=rf"(?:{_DETERMINER}|his|her) ", not_before=r" (?:i|as well)\b"),
    Rule("could couldn't", tail=r"(?= (?:it|this|that|there|they|the(?: [\w-]+){1,3}) (?:be|have)\b)"),
    Rule(
        "could",
        not_after=r"(?:(?:if|wish|whether) (?:you|i|we)|as (?:i|we|you|they)|nobody|no one|none|nothing|neither) ",
        not_before=rf" (?:not|no longer|never|only|hardly|barely|finally|you|i|we|someone|anyone|please)\b|{_CLAUSE_END}",
    ),
    Rule(
        "should shouldn't ought",
        not_after=r"(?:you|we|i) ",
        tail=r"(?: to)?(?: (?:now|still|just|not))? (?:be (?:fine|ok|okay|safe|enough|good|ready|harmless|fixed"
        r"|an? (?:problem|issue))|work|fix|help|suffice|matter|do it|do the trick|solve|resolve)\b",
    ),
    Rule("must", tail=r" (?:have been|be (?:why|because|something))\b"),
    # Seeming.
    Rule("seem seems seemed"),
    Rule(
        "appear appears appeared",
        tail=r"(?= (?:not )?to (?!(?:the|a|an|all|every|users)\b)| (?:that|as if|as though|so|fine|correct|broken"
        r"|stable|healthy|safe|\w+ed|\w+able|\w+ible)\b)",
    ),
    Rule("appear appears", after=r"it (?:would )?", tail=rf"(?= {_OBJECT}|,)"),
    Rule(
        "look looks looked sounds sounded feels smells",
        tail=r" (?:like|as if|as though|to be)\b",
        not_after=r"(?:what|how) (?:[\w'-]+ ){1,5}|(?:should|must|to) ",
        not_before=r" like(?: this| so| the following)?\s*+(?:[:.?]|$)",
    ),
    # Belief.
    Rule(
        "think thought believe believed guess reckon suppose imagine expect feel figure bet gather thinking guessing",
        lead=rf"{_SPEAKER}(?:(?:do not|don't) {_ADVERB})?",
        not_before=r" (?:about|of|in|out|you to|through)\b",
    ),
    Rule("think thinks believe believes reckons", tail=rf"(?= (?:that\b|{_OBJECT}))", not_after=r"you "),
    Rule("thought believed expected rumored rumoured alleged", after=rf"{_BE} {_ADVERB}", tail=r"(?= (?:to|that)\b)"),
    Rule("guess hunch bet impression feeling theory understanding", lead=r"my (?:\w+ )?"),
    Rule("guess hunch", lead=r"(?:an?|best) (?:(?:wild|rough|educated) )?"),
    Rule("guessing guesswork guesstimate", not_after=r"(?:stop|avoid|without|no|not|of) "),
    Rule("opinion view", lead=r"in (?:my|our) "),
    Rule("knowledge", lead=r"to (?:the best of )?(?:my|our) "),
    Rule("know tell see aware remember recall", lead=r"(?:as far as|from what) (?:i|we)(?: can| could|'m| am| are)? "),
    Rule("remember recall understand", lead=r"if i ", tail=r"(?: correctly| right(?:ly)?)?"),
    Rule("mistaken", lead=r"(?:if i(?:'m| am) not|unless i(?:'m| am)) "),
    Rule(
        "suspect suspects suspected suspecting suspicion wonder wondered wondering",
        not_after=r"(?:no|usual) ",
        not_before=r" if you\b",
    ),
    Rule("doubt doubts", after=rf"{_SPEAKER}|(?:some|have|has|my|casts?|raises?) ", not_after=r"(?:don't|not) "),
    Rule(
        "assume assumes assumed assuming presume presumes presumed",
        not_after=rf"(?:{_NOT}|always|avoid|stop) ",
        not_before=r" (?:\w+ )?(?:role|responsibility|control|ownership)\b",
    ),
    Rule("speculate speculates speculated speculation conjecture conjectured surmise postulate postulated"),
    Rule("hypothesize hypothesizes hypothesized hypothesise hypothesises hypothesised"),
    Rule("hypothesis assumption", tail=r"(?= (?:that|is|was)\b|:)"),
    # Inference from evidence.
    Rule(
        "suggest suggests suggested suggesting suggestive",
        not_after=_SPEAKER + r"|please |you |as ",
        not_before=r" (?:using|we|you|by|an? (?:name|fix|change))\b",
    ),
    Rule("indicate indicates indicated indicating imply implies implied implying", tail=r"(?= that\b)"),
    Rule("hint hints hinting hinted", tail=r"(?= that\b| at\b)", not_after=rf"{_DETERMINER} "),
    Rule("propose proposes proposed argue argues argued", tail=r"(?= that\b| to be\b)"),
    # Possibility.
    Rule("possible", tail=r"(?= that\b)", not_after=_NOT + " "),
    Rule("possible", after=rf"it(?:'s| is) {_ADVERB}", tail=rf"(?= {_OBJECT})"),
    Rule(
        "possible potential",
        tail=r"(?= (?:\w+ )?(?:cause|explanation|reason|culprit|role|bug|leak|race|fix)s?\b)",
        not_after=r"(?:all|every|best) ",
    ),
    Rule("possibility", tail=r"(?= (?:that|is|of)\b)", not_after=r"no "),
    Rule("chance", lead=r"(?:good|small|slight|fair|decent|some|a) ", tail=rf"(?= (?:that\b|{_OBJECT}))"),
    Rule("chances odds", tail=r" are\b", after=_OPENING + r"(?:the )?|(?:but|so|and) "),
    Rule("theory principle", lead=r"in "),
    Rule("glance", lead=r"at (?:a|first) ", after=r"at first "),
    Rule(
        "rule ruled exclude excluded",
        lead=r"(?:cannot|can't|can not|could not|couldn't) (?:be )?",
        tail=r" out\b|(?= (?:that|the possibility)\b)",
    ),
    # Not knowing.
    Rule(
        "sure certain confident convinced clear obvious", lead=NEGATION, not_before=rf" {_DETERMINER} \w+{_CLAUSE_END}"
    ),
    Rule("know known understood", lead=rf"{_NOT} (?:(?:yet|well|\w+ly) )?"),
    Rule("unknown", after=rf"(?:{_BE}|remained) {_ADVERB}"),
    Rule("idea clue", lead=r"no "),
    Rule("say tell", lead=r"(?:hard|difficult|too early|too soon) to "),
    Rule("remains remain", tail=r" to be (?:seen|shown|determined|established|confirmed|tested|verified|elucidated)\b"),
    Rule(_CHECKED, lead=rf"(?:{_NOT}|yet to) (?:(?:yet|be|been|\w+ly) ){{0,3}}", not_before=r" (?:in|out|into)\b"),
    Rule("verify confirm", lead=r"(?:didn't|did not|cannot|can't|couldn't|could not|yet to) "),
    Rule("whether", after=r"(?:question|ask|asked|investigate|investigated|examine|examined|determine|test|tested) "),
    # Approximation.
    Rule("approximately approx roughly ballpark"),
    Rule(
        "about around circa",
        tail=rf"(?= {_NUMBER})",
        not_after=r"(?:talk\w*|ask\w*|complain\w*|what|how|think\w*|worr\w+|questions?|work\w*|wrap\w*) ",
        not_before=r" (?:[45]\d\d (?:errors?|responses?)|\d+\.\d+\.\d)",
    ),
    Rule("~", tail=r"(?=\s?\d)", after=r"[\s(]|^|\w+ "),
    Rule("give", tail=r" or take\b"),
    Rule("more", tail=r" or less\b"),
)

BOOSTERS = (
    Rule("definitely certainly undoubtedly unquestionably undeniably indisputably obviously surely doubtless"),
    Rule("conclusively definitively demonstrably provably unequivocally absolutely"),
    Rule("clearly", not_after=r"(?:write|speak|explain|label|state|more) (?:\w+ )?"),
    Rule("prove proves proved proven", not_after=r"(?:to|may|might|could) "),
    Rule("conclusive undeniable indisputable irrefutable guaranteed definite"),
    Rule("doubt question", lead=r"(?:without|beyond) (?:(?:a|any|all) )?"),
    Rule("doubt", lead=r"no "),
    Rule("sure certain", lead=r"for ", tail=rf"(?={_CLAUSE_END}| that\b)"),
    Rule("sure certain confident positive convinced", after=rf"(?:i'm|i am|we're|we are) (?:100% |quite |{_ADVERB})"),
    Rule("certain clear obvious evident", after=rf"{_BE} {_ADVERB}", tail=r"(?= that\b)"),
    Rule("certain", after=rf"{_BE} {_ADVERB}", tail=rf"(?={_CLAUSE_END}| to\b)"),
    Rule("certainty", lead=r"with (?:\w+ )?"),
    Rule("fact", lead=r"for a "),
    Rule("course", lead=r"of "),
)
