import shutil

import pytest

from prov_memory import Commit, File

HELD, STALE, LOST = ("held", "active"), ("stale", "stale"), ("lost", "unsupported")


@pytest.fixture
def feature(repo, open_project, tmp_path):
    """A second worktree of the repository, on `feature-x`, with the same store."""
    repo.git("worktree", "add", "-b", "feature-x", tmp_path / "linked")
    return open_project(tmp_path / "linked", repo.store)


def test_a_commit_goes_through_every_state(repo):
    seen, first = repo.see(Commit(".")), repo.git("rev-parse", "HEAD")
    repo.write("untracked", "")
    assert repo.verdict(seen) == HELD
    repo.write("config.yaml", "timeout: 60\n")
    assert repo.notices(seen) == ()
    assert repo.verdict(seen) == STALE
    repo.commit()
    assert repo.verdict(seen) == STALE
    repo.git("reset", "--hard", first)
    assert repo.verdict(seen) == HELD
    config = (repo.root / ".git/config").read_text()
    repo.write(".git/config", "[broken")
    reason, status = repo.verdict(seen)
    assert (reason.startswith("unchecked: git failed"), status) == (True, "active")
    repo.write(".git/config", config)
    (repo.root / ".git").rename(repo.root / "away")
    assert repo.verdict(seen) == LOST
    (repo.root / "away").rename(repo.root / ".git")
    assert repo.verdict(seen) == HELD
    assert repo.memory.verify().ok


def test_two_checkouts_never_flip_or_supersede_each_other(repo, feature):
    about = {"subject": "ci", "predicate": "timeout"}
    on_main = repo.see(File("config.yaml", quote="timeout: 30"), value=30, **about)
    feature.write("config.yaml", "timeout: 60\n")
    on_feature = feature.see(File("config.yaml", quote="timeout: 60"), text="It is 60.", value=60, **about)
    guess = feature.guess(on_feature)
    assert repo.verdict(on_feature) == ("unchecked: seen on feature-x", "active")
    assert feature.verdict(on_main) == ("unchecked: seen on main", "active")
    assert repo.notices(on_feature) == ("config.yaml:1: seen on feature-x",)
    assert repo.notices(guess) == (f"rests on {on_feature.id}, and config.yaml:1: seen on feature-x",)
    assert (feature.notices(on_feature), repo.writes()) == ((), 3)


def test_another_branch_does_not_revive_a_claim(repo, feature):
    seen = repo.see(File("config.yaml"))
    assert feature.verdict(seen) == HELD
    repo.write("config.yaml", "timeout: 60\n")
    assert repo.verdict(seen) == STALE
    assert feature.verdict(seen) == ("unchecked: seen on main", "stale")
    assert repo.writes() == 2


def test_the_receipts_of_a_deleted_branch_pass_to_the_default_branch_alone(repo, feature):
    feature.write("new.txt", "one")
    seen = feature.see(File("new.txt"))
    feature.commit()
    repo.git("merge", "feature-x")
    repo.git("pack-refs", "--all")
    repo.write("new.txt", "two")
    assert repo.verdict(seen) == ("unchecked: seen on feature-x", "active")
    feature.git("switch", "-c", "feature-y")
    repo.git("branch", "-d", "feature-x")
    assert repo.verdict(seen) == STALE
    assert feature.verdict(seen) == ("unchecked: seen on feature-x", "stale")
    repo.write("new.txt", "one")
    assert repo.verdict(seen) == HELD


def test_a_detached_clone_without_branches_checks_as_ci_needs(repo, open_project, tmp_path):
    seen = repo.see(File("config.yaml"))
    repo.git("clone", ".", tmp_path / "clone")
    clone = open_project(tmp_path / "clone", repo.store)
    assert clone.verdict(seen) == HELD
    clone.git("checkout", "--detach")
    clone.git("branch", "-D", "main")
    clone.write("config.yaml", "timeout: 60\n")
    assert clone.verdict(seen) == STALE


def test_a_project_that_was_moved_with_its_store_still_checks(open_project, tmp_path):
    before = open_project(tmp_path / "before", tmp_path / "before/.prov-memory")
    seen = before.see(File(before.write("src/a.txt", "one")))
    before.memory.close()
    shutil.move(before.root, tmp_path / "after")
    after = open_project(tmp_path / "after", tmp_path / "after/.prov-memory")
    assert after.verdict(seen) == HELD
    after.write("src/a.txt", "two")
    assert after.verdict(seen) == STALE
