"""The English that `clauses` knows. A set holds words as they are written unless it is made by `_stems`."""

from prov_memory.model.terms import stem


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _groups(groups: str) -> dict[str, str]:
    return {stem(word): stem(group.split()[0]) for group in groups.split(";") for word in group.split()}


DETERMINERS = _words("a an the this these those that our their its his her your any some")
PREPOSITIONS = _words("in on at to of for by with from as into via under inside within per using")
BE = _words("is are am was were be been being get gets remains stays seems appears : =")
HAVE = _words("has have had")
AUXILIARIES = BE | HAVE | _words("do does did can could will would shall should must may might")
PAST = _words("was were did had")
NEGATIONS = _words("not no never without")
PRONOUNS = _words("it he she they this that these those")
FILLERS = _words(
    """actually again already also always anymore apparently approximately around about both certainly currently
    definitely exactly generally just likely maybe normally now often perhaps please possibly presumably probably really
    reportedly roughly still there too typically usually very we you yet old scheduled planned"""
)

LIGHT_VERBS = _stems("use run set cost stand")
"""They say no more than "is" does."""

ONE_VALUE = _stems(
    """live reside locate base born host store keep write save read load point default listen assign name set pin own
    maintain lead manage marry hold deploy serve license bill paint cause define mount park headquarter"""
)
"""Verbs whose object is one thing at a time."""

ONE_HOLDER = _stems("own maintain lead manage chair")
"""Verbs whose subject is one person at a time."""

MANY_VALUES = _stems(
    """like love enjoy hate dislike support accept include contain import export depend know speak play want visit
    offer sell buy handle cover affect mention block fix work fail pass break call ask test see watch add allow eat
    drink return raise throw emit expose provide learn study teach attend avoid ignore skip"""
)

VERBS = (LIGHT_VERBS | ONE_VALUE | MANY_VALUES) | _stems(
    """require need prefer take last expire start begin end open close leave depart arrive pay charge retry renew send
    go come make build target weigh earn meet happen ship rotate connect wait smoke drive belong report create delete"""
)

ALSO_PLURALS = _words("tests builds reports calls deploys loads reads writes imports exports retries runs")
"""Before another verb they are nouns, as in "load tests run"."""

ALSO_MODIFIERS = _words("test build load read write import export retry report call default deploy host")
"""After one of those they begin its object, as in "CI builds test images"."""

ATTRIBUTES = _stems(
    """theme mode level status state priority severity colour color format language locale timezone currency encoding
    branch runner manager owner lead maintainer editor shell framework database backend provider vendor engine plan tier
    name title role job employer type method strategy policy algorithm protocol license region environment channel
    username hostname password cause font style formatter linter default favourite favorite preferred primary current"""
)
"""What is named by one of these has one value, whatever word that is."""

SAME = _groups(
    """port listen; require need; start begin; end finish; leave depart; keep retain; live reside; favourite favorite;
    colour color; maximum max; minimum min; config configuration; repo repository; database db; docs documentation;
    allow permit; enable activate; like love enjoy; pass succeed; grey gray; postgres postgresql; i my"""
)

_OPPOSED = """enable disable deactivate; allow forbid forbidden prohibit ban deny disallow; like dislike hate;
    pass fail; open closed shut; public private; require optional; mandatory voluntary; true false; include exclude;
    accept reject; present absent missing; online offline; up down; work broken; visible hidden; valid invalid;
    active inactive; compatible incompatible; correct incorrect wrong; secure insecure; mutable immutable;
    reversible irreversible; possible impossible; complete incomplete; sync async; synchronous asynchronous;
    stateful stateless; sensitive insensitive; consistent inconsistent; use avoid"""

OPPOSITES = {word: first for word, first in _groups(_OPPOSED).items() if word != first}
"""A word, and the one that it denies."""

NOT_DENIALS = ("under", "uni", "until", "unless")
"""Starts of words in which "un" denies nothing."""

FAMILIES = _groups(
    """red orange yellow green blue purple pink brown black white grey silver; dark light; high medium low;
    small large; tabs spaces; tea coffee; morning afternoon evening; metric imperial; celsius fahrenheit; left right;
    ascending descending; uppercase lowercase; concise brief detailed verbose; formal casual; north south east west;
    spring summer autumn winter; single married divorced; npm yarn pnpm bun; postgres mysql mariadb sqlite mongodb;
    pip poetry uv conda; vim emacs neovim; aws azure gcp; pending shipped delivered cancelled"""
)
"""Words of which each rules out the others of its group."""
