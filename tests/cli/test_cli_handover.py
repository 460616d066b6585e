from cli_driver import data, error, new, out, run


def test_summarize_flags_or_refuses_a_surer_summary():
    guess = new("'It is probably DNS.' --source model")
    assert "drops 'probably'" in error(f"summarize 'It is DNS.' {guess} --strict")
    assert 'OVERSTATED: dropped "probably"' in out(f"summarize - {guess}", "It is DNS.\n")
    assert "at least one claim" in error("summarize 'It is DNS.'")


def test_a_capsule_goes_from_one_store_to_another(tmp_path):
    new("'Never deploy on a Friday.' --source human --kind direction")
    assert "## Directions\n- [human · direction" in out("capsule --budget 500")
    assert "no room for one claim" in error("capsule --budget 20")
    capsule = out("capsule --json")
    assert "damaged at line" in error("--store next resume -", capsule[:-9]) and not (tmp_path / "next").exists()
    (claim,) = data("--store next resume -", capsule)["claims"]
    assert (claim["source"], claim["handovers"]) == ("human", 1)


def test_erase_previews_and_asks_first():
    claim = new("'My number is 555 0134.' --source human")
    assert "This would erase 1 claim" in out(f"erase {claim} --reason asked --dry-run")
    for answer in ("n\n", ""):
        refused = run(f"erase {claim} --reason asked", answer)
        assert refused.exit_code == 1 and "555 0134" in refused.stderr and "nothing was erased" in refused.stderr
    assert "needs a reason" in error(f"erase {claim} --yes") and "say what" in error("erase --reason asked --yes")
    assert data(f"get {claim}")["status"] == "active"
    assert "The bytes are gone." in out(f"erase {claim} --reason asked", "y\n")
    assert data(f"get {claim}")["status"] == "erased"


def test_erase_by_subject_without_a_question():
    new("'Likes tea.' --source human --subject Sam")
    report = data("erase --subject sam --reason asked --yes")
    assert len(report["erased"]) == 1 and report["bytes_gone"]
