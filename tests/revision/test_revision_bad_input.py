"""Bad input gives a clear error, and writes nothing."""

import pytest
from revision_words import HUMAN, infer, refused, rule_for, say

from prov_memory import NotFoundError, ProvMemoryError

ON_A_CLAIM = [
    lambda memory, claim, who: memory.correct(claim, "Other.", **who),
    lambda memory, claim, who: memory.supersede(claim, "Other.", **who),
    lambda memory, claim, who: memory.retract(claim, **who),
    lambda memory, claim, who: memory.narrow(claim, valid_until="2021-01-01", **who),
    lambda memory, claim, who: memory.confirm(claim, **who),
    lambda memory, claim, who: memory.fulfil(claim, **who),
    lambda memory, claim, who: memory.feedback(claim, "outdated", **who),
]
BAD = {
    "before it starts": lambda m, c: m.narrow(c, valid_until="2019-01-01", **HUMAN),
    "check its replacement's valid_from": lambda m, c: m.supersede(c, "Other.", valid_from="2019-01-01", **HUMAN),
    "would widen": lambda m, c: m.narrow(c, valid_from="2019-01-01", **HUMAN),
    "narrow needs": lambda m, c: m.narrow(c, **HUMAN),
    "says the same": lambda m, c: m.correct(c, c.text, value=c.value, valid_from=c.valid_from, **HUMAN),
    "cannot be derived from the claim that it replaces": lambda m, c: m.correct(c, "Other.", derived_from=c, **HUMAN),
    "evidence": lambda m, c: m.correct(infer(m, "A guess."), "Other.", source="tool", reason="no receipt"),
    "only a commitment": lambda m, c: m.fulfil(c, **HUMAN),
    "source is required": lambda m, c: m.retract(c, reason="why not"),
    "not a keyword of this verb": lambda m, c: m.retract(c, because="why not", **HUMAN),
    "not an open conflict": lambda m, c: rule_for(m, c),
    "nothing would move": lambda m, c: m.split("Sam", {"sam": c}, **HUMAN),
    "two names": lambda m, c: m.split("Sam", {"A": c, "B": c}, **HUMAN),
    "is about": lambda m, c: m.split("Kim", {"A": c}, **HUMAN),
    "must be a dict": lambda m, c: m.split("Sam", [c], **HUMAN),
    "nothing to merge": lambda m, c: m.merge(["SAM"], "Sam", **HUMAN),
    "not both": lambda m, c: m.declare("city", many=True, changes=True, **HUMAN),
    "True or False": lambda m, c: m.declare("city", many="false", **HUMAN),
    "whole number": lambda m, c: m.trust("bob", rank=1.5, **HUMAN),
    "not a valid problem": lambda m, c: m.feedback(c, "boring", **HUMAN),
    "of no use for outdated": lambda m, c: m.feedback(c, "outdated", scope="other", **HUMAN),
    "already": lambda m, c: m.feedback(c, "wrong_scope", scope="default", **HUMAN),
    "use retract": lambda m, c: m.revert(m.history(c)[0], **HUMAN),
    "use a handle of that scope": lambda m, c: m.scoped("other", reads=["default"]).retract(c, **HUMAN),
}


@pytest.fixture
def berlin(memory):
    return say(memory, "human", "Berlin", valid_from="2020-01-01")


@pytest.mark.parametrize("message", BAD)
def test_a_call_that_makes_no_sense(memory, berlin, message):
    infer(memory, "A guess.")
    with refused(memory, message):
        BAD[message](memory, berlin)


@pytest.mark.parametrize(("first", "status"), [(0, "corrected"), (1, "superseded"), (2, "retracted")])
def test_a_verb_on_a_claim_that_was_replaced_or_withdrawn(memory, berlin, first, status):
    new = ON_A_CLAIM[first](memory, berlin, HUMAN).claim
    for verb in ON_A_CLAIM:
        with refused(memory, f"already {status}" + (f"; use its replacement {new.id}" if new.id != berlin.id else "")):
            verb(memory, berlin, HUMAN)


@pytest.mark.parametrize("reason", [None, "", "  "])
def test_ending_or_reviving_needs_a_reason(memory, berlin, reason):
    who, london = {"source": "human", "reason": reason}, say(memory, "human", "London")
    infer(memory, "Sam commutes.", berlin, london)
    confirmation = memory.confirm(berlin, source="human")
    for verb in (
        *ON_A_CLAIM[:4],
        lambda memory, claim, who: rule_for(memory, claim, **who),
        lambda memory, claim, who: memory.revert(confirmation, **who),
        lambda memory, claim, who: memory.split("Sam", {"Sam Lee": claim}, **who),
    ):
        with refused(memory, "reason"):
            verb(memory, berlin, who)


def test_a_stranger_as_the_winner(memory, berlin):
    london, stranger = say(memory, "human", "London"), infer(memory, "A guess.")
    with refused(memory, f"not in this conflict; keep one of: {berlin.id}, {london.id}"):
        memory.resolve(memory.conflicts()[0], keep=stranger, **HUMAN)


def test_doing_it_twice(memory):
    promise = memory.remember("Send the report.", source="human", kind="commitment")
    change = memory.fulfil(promise, **HUMAN)
    with refused(memory, "already fulfilled"):
        memory.fulfil(promise, **HUMAN)
    memory.revert(change, **HUMAN)
    with refused(memory, "reverted already"):
        memory.revert(change, **HUMAN)


def test_what_is_hidden_is_not_found(memory, berlin):
    say(memory, "human", "London")
    outsider, change, (conflict,) = memory.scoped("other"), memory.confirm(berlin, **HUMAN), memory.conflicts()
    with refused(memory, "no claim", NotFoundError):
        outsider.retract(berlin, **HUMAN)
    with refused(memory, "no change", NotFoundError):
        outsider.revert(change, **HUMAN)
    with refused(memory, "no conflict", NotFoundError):
        outsider.resolve(conflict, keep=berlin, **HUMAN)


def test_a_verb_on_an_erased_claim(memory, berlin):
    memory.erase([berlin], reason="asked to")
    for verb in ON_A_CLAIM:
        with refused(memory, "erased", ProvMemoryError):
            verb(memory, berlin, HUMAN)
