import pytest
from cli_driver import data, error, new, out

RULED = "--source human --reason because"


def lives(city, options="--source human"):
    return new(f"'Sam lives in {city}.' --subject Sam --predicate 'lives in' --value {city} {options}")


def status(claim):
    return data(f"get {claim}")["status"]


@pytest.mark.parametrize(("verb", "ends_as"), [("correct", "corrected"), ("supersede", "superseded")])
def test_a_replacement_keeps_what_was_not_given(verb, ends_as):
    old = lives("Berlin")
    claim = data(f"{verb} {old} - --value Bern {RULED}", "Sam lives in Bern.\n")["claim"]
    assert [claim[name] for name in ("text", "subject", "value")] == ["Sam lives in Bern.", "Sam", "Bern"]
    assert status(old) == ends_as


def test_retract_and_revert():
    claim = lives("Berlin")
    assert "--reason" in error(f"retract {claim} --source human")
    assert "use one of: human" in error(f"retract {claim} --reason because")
    change = data(f"retract {claim} {RULED}")["id"]
    assert status(claim) == "retracted"
    out(f"revert {change} {RULED}")
    assert status(claim) == "active"
    assert [each["verb"] for each in data(f"changes --after {change}")["items"]] == ["revert"]


def test_a_challenge_says_that_it_was_not_applied():
    claim = lives("Berlin")
    assert "Not applied" in out(f"retract {claim} --source model --reason doubtful")
    assert not data(f"retract {claim} --source relayed --reason told")["applied"]
    assert status(claim) == "active"
    assert data(f"retract {claim} --source relayed --reason told --message 'Forget that.'")["applied"]


def test_narrow_confirm_and_fulfil():
    claim = new("'I will ship it.' --source model --kind commitment")
    assert data(f"narrow {claim} --context staging --source model")["claim"]["context"] == "staging"
    assert data(f"confirm {claim} --source human --by kim")["claim"]["confirmed_by"] == ["kim"]
    assert data(f"fulfil {claim} --source human")["claim"]["fulfilled"]


def test_resolve():
    berlin, london = lives("Berlin"), lives("London", "--source human --by bob")
    (conflict,) = data("conflicts")["items"]
    assert "ask: Which is right" in out("conflicts")
    out(f"resolve {conflict['id']} --keep {london} {RULED}")
    assert (status(berlin), status(london)) == ("defeated", "active")


@pytest.mark.parametrize(
    ("rule", "statuses"),
    [("declare 'lives in' --many", ("active", "active")), ("trust bob --rank 2 --subject Sam", ("defeated", "active"))],
)
def test_a_rule_can_come_first(rule, statuses):
    out(f"{rule} --source human")
    berlin, london = lives("Berlin"), lives("London", "--source human --by bob")
    assert (status(berlin), status(london)) == statuses


def test_split_and_merge():
    berlin, london = lives("Berlin"), lives("London")
    out(f"split Sam --into 'Sam Lee={berlin}' --into 'Sam Roy={london}' {RULED}")
    assert [claim["subject"] for claim in data("claims --status active")["items"]] == ["Sam Lee", "Sam Roy"]
    out(f"merge 'Sam Lee' 'Sam Roy' --into Samuel {RULED}")
    assert len(data("claims --status disputed --subject Samuel")["items"]) == 2


def test_feedback():
    claim = lives("Berlin")
    assert "wrong_person" in error(f"feedback {claim} bad {RULED}")
    newer = data(f"feedback {claim} outdated --text 'Sam lives in Bern.' --value Bern {RULED}")["claim"]["id"]
    out(f"feedback {newer} wrong_scope --scope home {RULED}")
    assert "Sam lives in Bern." in out("--scope home recall Sam")
