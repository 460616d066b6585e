"""Other memories' exports. Those in exports/ were written by the real packages; see exports/make.py."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from prov_memory import InvalidInputError

EXPORTS = Path(__file__).parent / "exports"
EVERY = {"mem0.json": "mem0", "graphiti.json": "graphiti", "memory.jsonl": "mcp-memory"}


def parsed(name):
    return json.loads((EXPORTS / name).read_text())


def texts(claims):
    return sorted(claim.text for claim in claims)


@pytest.mark.parametrize(("name", "format"), EVERY.items())
def test_an_export_is_a_models_word_and_comes_in_once(memory, name, format):
    report = memory.ingest(EXPORTS / name, user_is_human=True)
    assert {(claim.source, claim.kind, claim.method, claim.support) for claim in report.claims} == {
        ("model", "hypothesis", "imported", 0)
    }
    assert all("unknown origin" in claim.label and claim.metadata["imported_from"] == format for claim in report.claims)
    assert not memory.conflicts() and report.conversation is None
    memory.retract(report.claims[0], source="human", reason="wrong")
    records = memory.verify().records
    again = memory.ingest(EXPORTS / name, format=format)
    assert [claim.id for claim in again.claims] == [claim.id for claim in report.claims]
    assert again.added == 0 and memory.verify().ok and memory.verify().records == records


@pytest.mark.parametrize("name", EVERY)
def test_erased_words_stay_out(memory, name):
    gone = memory.ingest(EXPORTS / name).claims[1]
    memory.erase(gone, reason="asked to")
    again = memory.ingest(EXPORTS / name)
    assert gone.text not in texts(again.claims) and again.added == 0
    assert "erased" in [each.reason for each in again.skipped]


def test_mem0_keeps_users_ids_metadata_and_times(memory):
    rows = parsed("mem0.json")["results"]
    claims = memory.ingest(rows).claims
    assert [(c.text, c.subject, c.by, c.metadata["imported_id"], c.observed_at.isoformat()) for c in claims] == [
        (row["memory"], row["user_id"], f"mem0:{row['user_id']}", row["id"], row["updated_at"]) for row in rows
    ]
    (billing,) = memory.claims(metadata={"topic": "billing", "user_id": "customer-1"})
    assert (billing.metadata["priority"], billing.metadata["tags"]) == (2, '["mail", "pdf"]')
    assert [claim.valid_until for claim in claims if claim.valid_until] == [datetime(2099, 2, 1, tzinfo=UTC)]


def test_a_later_export_supersedes_and_an_earlier_one_changes_nothing(memory, clock):
    clock.now = datetime(2090, 1, 1, tzinfo=UTC)
    names = ["mem0.json", "mem0-later.json"]
    for handle, order, added in ((memory, names * 2, [4, 1, 0, 0]), (memory.scoped("b"), names[::-1], [4, 0])):
        assert [handle.ingest(EXPORTS / name).added for name in order] == added
        assert texts(handle.recall("lives")) == ["Lives in Basel"]
    assert texts(memory.claims(status="superseded")) == ["Lives in Zürich"]


def test_a_memory_can_go_back_to_earlier_words_but_not_over_a_persons_confirmation(memory):
    def version(city, year):
        return memory.ingest([{"id": "m", "memory": f"Lives in {city}", "updated_at": f"{year}-01-01"}])

    history = [("Bern", 2020), ("Chur", 2021), ("Bern", 2022)]
    assert [version(*each).added for each in history * 2] == [1, 1, 1, 0, 0, 0]
    (now,) = memory.recall("lives")
    assert now.text == "Lives in Bern"
    memory.confirm(now, source="human")
    version("Zug", 2023)
    assert memory.get(now).status == "active" and memory.get(now).challenged_by == ("mem0",)


@pytest.mark.parametrize(("rows", "warnings"), [(0, 0), (19, 0), (20, 1), (21, 0)])
def test_exactly_twenty_rows_get_a_warning(memory, rows, warnings):
    report = memory.ingest({"results": [{"id": str(n), "memory": f"Note {n}"} for n in range(rows)]})
    assert (report.added, len(report.warnings)) == (rows, warnings)


def test_metadata_of_any_shape_is_kept_or_reported(memory):
    odd = {"imported_id": "forged", "": 1, "nan": float("nan"), **{f"key {n}": n for n in range(70)}}
    report = memory.ingest([{"id": "m", "memory": "A note", "metadata": odd}, {"id": "n", "memory": None}])
    assert {"imported_id": "m", "metadata.imported_id": "forged", "nan": "nan"}.items() <= report.claims[
        0
    ].metadata.items()
    assert [each.reason for each in report.skipped] == ["metadata past the limit", "empty"]


def test_graphiti_keeps_both_clocks(memory):
    claims = {claim.metadata.get("target"): claim for claim in memory.ingest(EXPORTS / "graphiti.json").claims}
    assert claims[None].text == "Billing API: The service that sends invoices."
    old = claims["MySQL"]
    assert (old.subject, old.status, old.valid_from.year, old.valid_until.year) == (
        "Billing API",
        "expired",
        2022,
        2024,
    )
    assert (old.metadata["created_at"], old.metadata["expired_at"]) == ("2025-03-01T00:00:00Z", "2025-04-01T00:00:00Z")
    assert (old.observed_at.year, old.recorded_at.year, claims["Redis"].metadata["version"]) == (2025, 2026, 7)
    assert claims["FTP"].status == "expired" and "only its end is known" in claims["FTP"].label
    assert set(memory.recall("uses")) == {claims["Redis"], claims["Kafka"]}
    assert texts(memory.recall("uses", at="2023-01-01")) == [old.text]


@pytest.mark.parametrize(
    "ending", [{"invalid_at": "2025-05-01", "expired_at": "2025-06-01"}, {"expired_at": "2025-06-01"}]
)
def test_an_edge_that_has_ended_since_the_last_import(memory, ending):
    edge = parsed("graphiti.json")["edges"][0]
    (before,) = memory.ingest([edge]).claims
    assert [memory.ingest([each]).added for each in (edge | ending, edge, edge | ending)] == [1, 0, 0]
    assert memory.recall("Redis") == [] and texts(memory.recall("Redis", as_of=before.recorded_at)) == [before.text]
    (then,) = memory.recall("Redis", at="2025-01-01")
    assert then.metadata["expired_at"] == "2025-06-01"


def test_the_reference_servers_file_with_a_dangling_name_and_two_objects_on_a_line(memory):
    dangling = {"type": "relation", "from": "Nobody", "to": "Nothing", "relationType": "owns"}
    Path("memory.jsonl").write_text((EXPORTS / "memory.jsonl").read_text() + json.dumps(dangling))
    assert memory.ingest("memory.jsonl").claims[-1].text == "Nobody owns Nothing"
    assert texts(memory.claims(subject="Billing API", status="active")) == [
        "Billing API (service)",
        "Billing API depends on Kafka",
        "Billing API depends on Redis",
        "Billing API: Deploys on Tuesdays",
        "Billing API: Written in Go",
    ]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"results": [{"id": "a", "memory": "Fine"}, {"id": "b", "memory": 3}]}, 'results 2: "memory" is a number'),
        ({"edges": [{"uuid": "a", "fact": "Fine", "valid_at": "soon"}]}, "edges 1: the timestamp 'soon'"),
        ({"entities": [{"name": "A", "observations": "B"}]}, '"observations" is a string; make it a list'),
        ([{"type": "relation", "from": "A", "relationType": "owns"}], '"to" is missing'),
        ({"nodes": [{"x": 1}], "edges": []}, "holds no message"),
    ],
)
def test_a_malformed_export_writes_nothing(memory, given, expected):
    with pytest.raises(InvalidInputError, match=expected):
        memory.ingest(given)
    assert list(memory.claims()) == []
