import pytest

from prov_memory import Command, File, Url

HELD, STALE, LOST = ("held", "active"), ("stale", "stale"), ("lost", "unsupported")
NOT_DUE = ("unchecked: it held at its last check, and is not due for another", "active")
ARGV = ["sh", "run.sh"]


@pytest.fixture
def runs(project):
    """Gives how often `ARGV` has run. It prints `input`, which is declared, and `hidden`, which is not."""
    project.write("run.sh", "echo >> runs; head -1 input; cat hidden")
    project.write("input", "one\n")
    project.write("hidden", "")
    return lambda: len((project.root / "runs").read_text())


def test_a_page_goes_through_every_state(project, site):
    seen = project.see(Url(site.serve("/", "one", headers={"ETag": '"1"'})))
    assert (project.verdict(seen), site.log[-1][1]) == (HELD, 304)
    for reply, verdict in [
        ({"body": "two"}, STALE),
        ({"status": 503}, ("unchecked: HTTP 503", "stale")),
        ({"status": 410}, LOST),
        ({"body": "one"}, HELD),
        ({"status": 429}, ("unchecked: HTTP 429", "active")),
        ({"status": 403}, ("unchecked: HTTP 403", "active")),
        ({"status": 404}, LOST),
    ]:
        site.serve("/", **reply)
        assert project.verdict(seen, everything=True) == verdict
    assert project.writes() == 1 + 4
    assert project.memory.verify().ok


def test_a_page_that_is_not_due_is_never_said_to_hold_but_stays_stale(project, site, clock):
    seen = project.see(Url(site.serve("/", "one")))
    assert project.verdict(seen) == HELD
    site.serve("/", "two")
    assert (project.verdict(seen), len(site.log)) == (NOT_DUE, 2)
    clock.advance(days=1)
    assert project.verdict(seen) == STALE
    assert (project.verdict(seen), len(site.log)) == (STALE, 3)


def test_a_page_that_did_not_answer_stays_due(project, site):
    seen = project.see(Url(site.serve("/", "one")))
    site.serve("/", "one", before=site.closing.wait)
    reason, status = project.verdict(seen, budget_s=0.1)
    assert (reason.startswith("unchecked") and "time" in reason, status) == (True, "active")
    site.serve("/", "one")
    assert project.verdict(seen) == HELD


def test_a_page_that_keeps_changing_is_checked_more_often(project, site, clock):
    for path in ("/quiet", "/busy"):
        project.see(Url(site.serve(path, "0")), text=path)
    for step in range(1, 17):
        clock.advance(days=2 if step == 1 else 0.25)
        site.serve("/busy", str(step % 2))
        project.memory.check()
    paths = [path for path, *_ in site.log]
    assert paths.count("/busy") > 1.5 * paths.count("/quiet")


def test_with_no_budget_only_local_receipts_are_checked(project, site):
    project.write("a", "one")
    local, page = project.see(File("a")), project.see(Url(site.serve("/", "one")), text="A page.")
    assert project.verdict(local, budget_s=0) == HELD
    assert project.verdict(page, budget_s=0) == ("unchecked: there was no time left to check it", "active")
    assert len(site.log) == 1


def test_what_more_rests_on_is_checked_first(project, clock):
    project.write("log.sh", 'echo "$1" >> log')
    claims = {name: project.see(Command(["sh", "log.sh", name]), text=name) for name in ("minor", "major")}
    project.guess(claims["major"])
    for name in claims:
        project.memory.allow(command=["sh", "log.sh", name])
    project.memory.check()
    assert (project.root / "log").read_text().split()[2:] == ["major", "minor"]


def test_a_check_that_another_overtook_writes_nothing(project, site):
    seen = project.see(Url(site.serve("/", "one")))

    def overtake():
        site.serve("/", status=404)
        project.memory.check()

    site.serve("/", "two", before=overtake)
    project.memory.check()
    assert (project.status(seen), project.writes()) == ("unsupported", 2)


def test_a_command_runs_again_only_when_its_inputs_change(project, runs):
    seen = project.see(Command(ARGV, inputs=["input"]))
    project.memory.allow(command=ARGV)
    for content, verdict, count in [
        ("one\n", HELD, 1),
        ("one\nmore\n", HELD, 2),
        ("two\n", STALE, 3),
        ("one\n", HELD, 4),
    ]:
        project.write("input", content)
        assert (project.verdict(seen), project.verdict(seen, everything=True), runs()) == (verdict, verdict, count)


def test_what_a_rerun_found_is_not_undone_by_unchanged_inputs(project, runs):
    seen = project.see(Command(ARGV, inputs=["input"]))
    project.memory.allow(command=ARGV)
    project.write("hidden", "changed")
    assert project.verdict(seen) == HELD
    assert project.verdict(seen, rerun=True) == STALE
    assert (project.verdict(seen), runs()) == (STALE, 2)
    project.write("hidden", "")
    assert project.verdict(seen, rerun=True) == HELD


def test_a_command_without_inputs_follows_the_schedule(project, runs, clock):
    seen = project.see(Command(ARGV))
    project.memory.allow(command="sh run.sh")
    assert (project.verdict(seen), project.verdict(seen), runs()) == (HELD, NOT_DUE, 2)
    (project.root / "hidden").unlink()
    clock.advance(days=1)
    assert [move.detail for move in project.memory.check().moved] == ["it now exits with 1, not 0"]
