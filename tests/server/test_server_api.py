import pytest


def post(client, name, **keywords):
    reply = client.post(f"/api/{name}", json=keywords)
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_results_are_those_of_the_python_calls(client, served, tmp_path):
    (tmp_path / "config.yaml").write_text("timeout: 30\n")
    evidence = [{"type": "file", "path": "config.yaml", "quote": "timeout: 30"}]
    seen = post(client, "remember", text="timeout: 30", source="tool", evidence=evidence)
    guess = post(client, "remember", text="The timeout is low.", source="model", derived_from=[seen["id"]])
    assert seen == served.get(seen["id"]).to_dict()
    assert seen["evidence"][0]["label"] == "config.yaml:1"
    for name in ("get", "why", "dependents", "history"):
        assert client.get(f"/api/{name}?claim={guess['id']}").json() == getattr(served, name)(guess["id"]).to_dict()
    found = client.get("/api/recall?query=timeout&sources=model&sources=human&limit=5").json()
    assert found == served.recall("timeout", sources=["model", "human"], limit=5).to_dict()
    assert [each["id"] for each in found["claims"]] == [guess["id"]]
    for name in ("conflicts", "capsule", "audit", "scopes", "session"):
        assert client.get(f"/api/{name}").status_code == 200
    assert client.post("/api/check").json()["counts"] == served.check().to_dict()["counts"]


@pytest.mark.parametrize("name", ["claims", "changes"])
def test_pages_follow_each_other(client, served, name):
    for number in range(5):
        served.remember(f"Note {number}.", source="human")
    pages = [client.get(f"/api/{name}?limit=2").json()]
    while after := pages[-1]["next"]:
        pages.append(client.get(f"/api/{name}", params={"limit": 2, "after": after}).json())
    assert [each for page in pages for each in page["items"]] == [each.to_dict() for each in getattr(served, name)()]
    assert len(pages) == 3


def test_a_preview_says_what_the_verb_would_do_and_writes_nothing(client, served):
    fact = served.remember("The port is 80.", source="human")
    guess = served.remember("So no TLS.", source="model", derived_from=[fact])
    asked = {"claim": fact.id, "text": "The port is 443.", "source": "human", "reason": "typo"}
    preview = post(client, "correct", **asked, preview=True)
    assert len(list(served.changes())) == 2
    assert served.get(guess).status == "active"
    done = post(client, "correct", **asked)
    outcomes = [{(each["text"], each["status"]) for each in change["affected"]} for change in (preview, done)]
    assert outcomes[0] == outcomes[1] >= {("So no TLS.", "unsupported")}
    assert served.verify().ok


def test_openapi_describes_the_calls(client):
    document = client.get("/openapi.json").json()
    body = document["paths"]["/api/retract"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert {"claim", "source", "reason", "evidence", "preview"} <= set(body["properties"])
    assert body["required"] == ["claim"]
    assert "status" in document["components"]["schemas"]["Claim"]["properties"]
