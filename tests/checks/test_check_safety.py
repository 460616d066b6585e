import json

import pytest

from prov_memory import Command, File, InvalidInputError, Url

HELD, STALE = ("held", "active"), ("stale", "stale")
OUTSIDE = ("unchecked: it is outside the project root", "active")


def test_a_stored_command_runs_only_while_exactly_it_is_allowed(project):
    memory, mark = project.memory, project.root / "ran"
    seen = project.see(Command(["touch", "ran"]))
    mark.unlink()
    refused = ("unchecked: not allowed; run: prov-memory allow --command 'touch ran'", "active")
    memory.allow(command="touch")
    assert (project.verdict(seen, everything=True, rerun=True), mark.exists()) == (refused, False)
    assert memory.allow(command="touch ran").commands == ["touch", "touch ran"]
    assert (project.verdict(seen), mark.exists()) == (HELD, True)
    assert memory.disallow(command=["touch", "ran"]).to_dict() == {"commands": ["touch"], "hosts": []}
    assert project.verdict(seen, everything=True) == refused
    with pytest.raises(InvalidInputError, match="name a command, a host or both"):
        memory.allow()


def test_permissions_belong_to_one_store_and_outlast_a_handle(open_project, tmp_path):
    first, again, other = (open_project(tmp_path, tmp_path / name) for name in ("one", "one", "two"))
    first.memory.allow(host="localhost:8000", command="true")
    assert str(again.memory.allowed()) == "command true\nhost localhost:8000"
    assert str(other.memory.allowed()) == "No command or host is allowed."


def test_a_models_receipt_reads_nothing_outside_the_root(project, tmp_path):
    (tmp_path / "private").write_text("one")
    inside = project.write("a", "one")
    direct = project.see(File("../private", quote="one"), source="model", text="Direct.")
    linked = project.see(File("a"), source="model", text="Linked.")
    trusted = project.see(File("../private"))
    inside.unlink()
    inside.symlink_to(tmp_path / "private")
    assert [project.verdict(each) for each in (direct, linked, trusted)] == [OUTSIDE, OUTSIDE, HELD]
    (tmp_path / "private").write_text("two")
    assert (project.notices(direct), project.notices(linked)) == ((), ())


def test_a_models_receipt_reaches_only_allowed_hosts_even_by_redirect(project, sites):
    site, other = sites
    url = site.serve("/", status=302, headers={"Location": other.serve("/", "one")})
    seen = project.see(Url(url, quote="one"), source="model")
    for refusing in sites:
        reason = f"unchecked: not allowed; run: prov-memory allow --host {refusing.host}"
        assert (project.verdict(seen), refusing.log) == ((reason, "active"), [])
        project.memory.allow(host=refusing.host)
    assert project.verdict(seen) == HELD


@pytest.mark.parametrize("restored", [True, False])
def test_loaded_receipts_are_confined(project, open_project, site, tmp_path, restored):
    (tmp_path / "private").write_text("one")
    project.write("a", "one")
    receipts = [File("a"), File("../private"), Url(site.serve("/", "one")), Command(["touch", "ran"])]
    inside, outside, page, command = (project.see(each, text=f"Fact {n}.") for n, each in enumerate(receipts))
    project.memory.allow(command="touch ran", host=site.host)
    project.memory.export(tmp_path / "memory.trig")
    (project.root / "ran").unlink()

    copy = open_project(project.root)
    if not restored:
        copy.memory.remember("It has a history.", source="human")
    copy.memory.load(tmp_path / "memory.trig", accept=True)
    assert (copy.verdict(inside), copy.verdict(outside)) == (HELD, OUTSIDE)
    assert all(copy.verdict(each)[0].startswith("unchecked: not allowed") for each in (page, command))
    assert (len(site.log), (project.root / "ran").exists()) == (1, False)
    project.write("a", "two")
    assert copy.verdict(inside) == STALE
    assert copy.memory.verify().ok


@pytest.mark.parametrize("visibility", ["label", "hidden"])
def test_a_check_and_a_recall_show_no_more_evidence_than_its_writer_allowed(project, visibility):
    project.write("secret.txt", "secret words")
    seen = project.see(File("secret.txt", quote="secret words", visibility=visibility))
    project.see(Command(["echo", "secret"], visibility=visibility), text="It ran.")
    bob = project.memory.scoped("default", principal="bob")
    results = [bob.check()]
    project.write("secret.txt", "other")
    results += [bob.recall(), bob.check()]
    assert [claim.id for claim in results[-1].stale] == [seen.id]
    assert "it has changed" in str(results[1])
    assert "secret" not in json.dumps([[each.to_dict(), str(each)] for each in results])
