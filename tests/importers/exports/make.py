"""Writes the exports in this folder with the real packages, from made-up notes. It uses no model and no network.

pip install mem0ai==2.2.1 graphiti-core==0.31.2
npm install @modelcontextprotocol/server-memory@2026.8.31
python make.py node_modules/.bin/mcp-server-memory
"""

import json
import os
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

HERE = Path(__file__).resolve().parent


def mem0(scratch):
    from mem0 import Memory
    from mem0.embeddings.mock import MockEmbeddings

    config = {
        "vector_store": {"provider": "qdrant", "config": {"path": f"{scratch}/vectors", "embedding_model_dims": 10}},
        "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}},
        "history_db_path": f"{scratch}/history.db",
    }
    with patch("mem0.utils.factory.EmbedderFactory.create", return_value=MockEmbeddings()):
        memory = Memory.from_config(config)

    def add(text, user, **more):
        return memory.add(text, user_id=user, agent_id="helpdesk", infer=False, **more)["results"][0]["id"]

    def export(name):
        (HERE / name).write_text(json.dumps(memory.get_all(filters={"agent_id": "helpdesk"}), indent=1) + "\n")

    add("Prefers invoices as PDF", "customer-1", metadata={"topic": "billing", "priority": 2, "tags": ["mail", "pdf"]})
    add("Prefers invoices as PDF", "customer-2")
    add("Has a trial of the team plan", "customer-2", expiration_date="2099-01-31")
    city = add("Lives in Zürich", "customer-1")
    export("mem0.json")
    memory.update(city, "Lives in Basel")
    export("mem0-later.json")
    memory.vector_store.client.close()


def graphiti():
    from graphiti_core.edges import EntityEdge
    from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
    from graphiti_core.search.search_config import SearchResults

    def on(year, month):
        return datetime(year, month, 1, tzinfo=UTC)

    shared = {"group_id": "platform", "created_at": on(2025, 3)}
    api = EntityNode(name="Billing API", summary="The service that sends invoices.", **shared)

    nodes = [api]

    def edge(target, fact, **times):
        nodes.append(EntityNode(name=target, **shared))
        ends = {"source_node_uuid": api.uuid, "target_node_uuid": nodes[-1].uuid}
        return EntityEdge(name="USES", fact=fact, fact_embedding=[0.1, 0.2], **ends, **shared, **times)

    edges = [
        edge("Redis", "The Billing API uses Redis.", valid_at=on(2024, 1), attributes={"version": 7}),
        edge("Kafka", "The Billing API uses Kafka.", valid_at=on(2024, 6)),
        edge(
            "MySQL", "The Billing API uses MySQL.", valid_at=on(2022, 1), invalid_at=on(2024, 1), expired_at=on(2025, 4)
        ),
        edge("FTP", "The Billing API uses FTP.", invalid_at=on(2021, 1), expired_at=on(2025, 3)),
    ]
    episode = EpisodicNode(
        name="notes",
        source=EpisodeType.text,
        source_description="wiki",
        content="We left MySQL.",
        valid_at=on(2025, 3),
        **shared,
    )
    found = SearchResults(edges=edges, nodes=nodes, episodes=[episode])
    (HERE / "graphiti.json").write_text(found.model_dump_json(indent=1) + "\n")


def reference_server(program):
    file = HERE / "memory.jsonl"
    file.unlink(missing_ok=True)
    entities = [
        {"name": "Billing API", "entityType": "service", "observations": ["Deploys on Tuesdays", "Written in Go"]},
        {"name": "Redis", "entityType": "database", "observations": []},
        {"name": "Kafka", "entityType": "queue", "observations": []},
    ]
    relations = [{"from": "Billing API", "to": name, "relationType": "depends_on"} for name in ("Redis", "Kafka")]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "make", "version": "1"}}
    requests = [
        ("initialize", hello),
        ("tools/call", {"name": "create_entities", "arguments": {"entities": entities}}),
        ("tools/call", {"name": "create_relations", "arguments": {"relations": relations}}),
    ]
    environment = {**os.environ, "MEMORY_FILE_PATH": str(file)}
    with subprocess.Popen(
        [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as server:
        for number, (method, params) in enumerate(requests):
            print(
                json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            while json.loads(server.stdout.readline()).get("id") != number:
                pass


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"MEM0_TELEMETRY": "False", "GRAPHITI_TELEMETRY_ENABLED": "false", "MEM0_DIR": folder}
        mem0(folder)
        graphiti()
        reference_server(sys.argv[1])
