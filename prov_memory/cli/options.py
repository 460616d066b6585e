"""Groups of options. Each is a decorator that gives the command the keywords of `Memory` that were asked for."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Any

from prov_memory.cli import evidence, inputs
from prov_memory.cli.command import Callback, HeadedOption
from prov_memory.errors import InvalidInputError
from prov_memory.model.enums import DoubtReason, Kind, Method, Source, Visibility, offered
from prov_memory.model.values import Doubt, Horizon, Ref

Decorator = Callable[[Callback], Callback]
Keywords = dict[str, Any]


def option(flag: str, metavar: str, help: str, *, name: str | None = None, **settings: Any) -> HeadedOption:
    """An option for `group`. Its keyword is `name`, or else follows from the flag."""
    help += " Repeatable." if settings.get("multiple") else ""
    return HeadedOption([flag, name] if name else [flag], metavar=metavar, help=help, **settings)


def group(*options: HeadedOption, heading: str = "Options", read: Callable[[Keywords], Keywords] = dict) -> Decorator:
    """Add options to a command. Those that were used go through `read`, and the others are not passed at all."""
    names = [each.name for each in options]
    for each in options:
        each.heading = heading

    def decorate(function: Callback) -> Callback:
        @wraps(function)
        def reading(*run: Any, **given: Any) -> Any:
            used = {name: value for name in names if name and (value := given.pop(name)) not in (None, ())}
            return function(*run, **given, **read(used))

        vars(reading).setdefault("__click_params__", []).extend(reversed(options))  # where click's decorators put them
        return reading

    return decorate


def together(*groups: Decorator) -> Decorator:
    """Several groups as one."""

    def decorate(function: Callback) -> Callback:
        for each in reversed(groups):
            function = each(function)
        return function

    return decorate


def one_of(enum: type[StrEnum]) -> str:
    """The members, for a help text. It is the library that refuses any other."""
    return ", ".join(offered(enum))


def _metadata(given: Keywords) -> Keywords:
    if "metadata" in given:
        entries = inputs.pairs(given["metadata"], "--metadata", "KEY=VALUE")
        given["metadata"] = {key: inputs.scalar(text) for key, text in entries}
    return given


def _value(given: Keywords) -> Keywords:
    if len(given) > 1:
        raise InvalidInputError("a claim has one value; give --value or --ref, not both")
    if "ref" in given:
        return {"value": Ref(given["ref"])}
    return {"value": inputs.scalar(given["value"])} if given else {}


def _limits(given: Keywords) -> Keywords:
    if "doubts" in given:
        given["doubts"] = [Doubt(*(part.strip() for part in each.split(":", 1))) for each in given["doubts"]]
    if "condition" in given:
        given["horizon"] = Horizon(given.get("horizon"), given.pop("condition"))
    return given


source = group(option("--source", "CLASS", f"Required. How this is known: {one_of(Source)}."))
reason = group(option("--reason", "TEXT", "Why. Required to end or revive a claim."))
by = group(option("--by", "NAME", "Who says so. Default: the principal for human and relayed, else the agent."))

citations = group(
    option("--derived-from", "CLAIM", "A claim that this rests on.", multiple=True),
    *(option(f"--{name.replace('_', '-')}", **settings, multiple=True) for name, settings in evidence.FLAGS.items()),
    option("--visibility", "LEVEL", f"How much of the evidence others see: {one_of(Visibility)}."),
    heading="Grounds",
    read=evidence.read,
)
"""`evidence` and `derived_from`."""

verb = together(source, reason, by, citations)
"""What every verb takes."""

_ABOUT = "What it is about"
value = group(
    option("--value", "VALUE", "The value: 30 is a number, true a boolean, and Berlin, 007 and 1.10 are strings."),
    option("--ref", "NAME", "In place of --value: a thing, by its name or IRI."),
    heading=_ABOUT,
    read=_value,
)

_WHEN = "When and where it holds"
validity = group(
    option("--valid-from", "TIME", "When it became true, such as 2026-03-01 or 2026-03-01T09:30+01:00."),
    option("--valid-until", "TIME", "When it stops being true."),
    option("--context", "TEXT", "Where it applies."),
    heading=_WHEN,
)

claim_fields = together(
    group(
        option("--kind", "KIND", f"One of: {one_of(Kind)}."),
        option("--method", "METHOD", f"One of: {one_of(Method)}."),
    ),
    by,
    citations,
    group(
        option("--subject", "NAME", "Who or what."),
        option("--predicate", "NAME", "Which property of the subject."),
        heading=_ABOUT,
    ),
    value,
    group(
        option("--contradicts", "CLAIM", "A claim that cannot be true as well.", multiple=True),
        option("--conversation", "NAME", "The conversation that it came from."),
        option("--metadata", "KEY=VALUE", "A note of your own, to filter by.", multiple=True),
        option("--owner", "NAME", "Who must keep a commitment."),
        option("--due", "TIME", "When a commitment is due."),
        heading=_ABOUT,
        read=_metadata,
    ),
    validity,
    group(option("--observed-at", "TIME", "When it was seen or said."), heading=_WHEN),
    group(
        option("--doubt", "REASON[:NOTE]", f"One of: {one_of(DoubtReason)}.", name="doubts", multiple=True),
        option("--horizon", "TIME", "When it goes stale."),
        option("--horizon-condition", "TEXT", "What must hold for it to be trusted.", name="condition"),
        option("--confidence", "NUMBER", "From 0 to 1, for ranking.", type=float),
        heading="How sure it is",
        read=_limits,
    ),
)
"""The keywords of `remember`, beside `text` and `source`."""

filters = group(
    option("--source", "CLASS", f"Only this class: {one_of(Source)}.", name="sources", multiple=True),
    option("--kind", "KIND", "Only this kind.", name="kinds", multiple=True),
    option("--method", "METHOD", "Only this method.", name="methods", multiple=True),
    option("--by", "NAME", "Only what this asserter said."),
    option("--agent", "NAME", "Only what this agent wrote."),
    option("--principal", "NAME", "Only what was written for this account."),
    option("--subject", "NAME", "Only about this subject."),
    option("--conversation", "NAME", "Only from this conversation."),
    option("--metadata", "KEY=VALUE", "Only with this metadata.", multiple=True),
    option("--at", "TIME", "What was true at this time, such as 2026-03-01."),
    option("--as-of", "TIME", "What the store believed at this time."),
    heading="Filters",
    read=_metadata,
)
"""The filters of `recall`, `claims`, `audit` and `export`."""
