"""Search by meaning, with the caller's function and with the real model."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from prov_memory import InvalidInputError, Memory, ProvMemoryError

pytest.importorskip("numpy", reason="needs the semantic extra")

TOPICS = [
    ("car", "toyota"),
    ("dog", "pet"),
    ("build", "merge"),
    ("bees",),
    ("rates",),
    ("rice",),
    ("comet",),
    ("train",),
]


class Model:
    """Counts the words of each topic."""

    def __init__(self, topics=TOPICS):
        self.topics, self.seen = topics, []

    def __call__(self, texts):
        self.seen += texts
        return [[sum(word in text.lower() for word in words) for words in self.topics] for text in texts]


def vectors(store):
    with closing(sqlite3.connect(Path(store, "ledger.sqlite"))) as db:
        return db.execute("SELECT count(*) FROM vectors").fetchone()[0]


def test_a_claim_is_found_without_a_shared_word_and_only_by_its_readers(ledger):
    with Memory(ledger(), semantic=Model()) as memory:
        car, dog = (memory.remember(text, source="human") for text in ("Maria owns a Toyota.", "I have a dog."))
        memory.scoped("other").remember("A hidden Toyota.", source="human")
        assert (memory.recall("car"), memory.recall("pets"), memory.recall("weather")) == ([car], [dog], [])
        assert (
            memory.recall("car", sources="model") == [] and len(memory.scoped("x", reads=["other"]).recall("car")) == 1
        )
        memory.retract(car, source="human", reason="sold")
        assert memory.recall("car") == []


def test_what_others_wrote_is_embedded_once_and_a_changed_model_starts_anew():
    with Memory("store") as plain:
        plain.remember("Maria owns a Toyota.", source="human")
    changed = [*TOPICS[::-1], ("anything",)]
    for topics, embeds in ((TOPICS, True), (TOPICS, False), (TOPICS[::-1], True), (TOPICS, False), (changed, True)):
        with Memory("store", semantic=(model := Model(topics))) as memory:
            assert len(memory.recall("car")) == 1 and ("Maria owns a Toyota." in model.seen) == embeds
    assert vectors("store") == 2


def test_the_model_runs_with_the_write_lock_free():
    Memory("store").close()

    def model(texts):
        with closing(sqlite3.connect("store/ledger.sqlite", timeout=0)) as db:
            db.execute("BEGIN IMMEDIATE")
        return Model()(texts)

    with Memory("store", semantic=model) as memory:
        memory.remember("Maria owns a Toyota.", source="human")
        assert vectors("store") == 1 and memory.recall("car")


def test_erasure_reaches_the_vectors_even_from_a_handle_without_a_model_or_while_one_is_made():
    with Memory("store") as plain:

        def model(texts):
            if "A dog." in texts:
                plain.erase(plain.recall("dog"), reason="asked")
            return Model()(texts)

        with Memory("store", semantic=model) as memory:
            car = memory.remember("Maria owns a Toyota.", source="human")
            memory.remember("The build is red.", source="human")
            assert memory.recall("car") == [car]
            plain.erase(car, reason="asked")
            memory.remember("A dog.", source="human")
            assert (vectors("store"), memory.recall("car"), memory.recall("pet")) == (1, [], [])
            assert len(memory.recall("merge")) == 1


def test_a_model_that_fails_loses_no_write():
    def model(texts):
        if broken:
            raise TimeoutError("no answer")
        return Model()(texts)

    broken = False
    with Memory(":memory:", semantic=model) as memory:
        broken = True
        car = memory.remember("Maria owns a Toyota.", source="human")
        with pytest.raises(ProvMemoryError, match="embedding model failed: TimeoutError"):
            memory.recall("car")
        broken = False
        assert memory.recall("car") == [car]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda texts: [1.0, 2.0], "shape"),
        (lambda texts: [[float("nan")] for _ in texts], "finite"),
        (7, "semantic must be"),
        (".", "it has no tokenizer.json"),
        ("./no/such/folder", "no such folder"),
    ],
)
def test_a_bad_model_is_refused_before_a_store_is_made(given, message):
    with pytest.raises(InvalidInputError, match=message):
        Memory("store", semantic=given)
    assert not Path("store").exists()


@pytest.fixture
def hub():
    """The model's files, from the hub's cache or else from the hub."""
    hub = pytest.importorskip("huggingface_hub", reason="needs the semantic extra")
    try:
        return [
            hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", f) for f in ("tokenizer.json", "onnx/model_quantized.onnx")
        ]
    except (OSError, hub.errors.HfHubHTTPError) as error:
        pytest.skip(f"cannot get the model: {error}")


def test_the_real_model_from_the_hub_and_from_a_folder_is_one_model(hub, monkeypatch):
    with Memory("store", semantic=True) as memory:
        car, _ = (memory.remember(text, source="human") for text in ("Maria owns a red Toyota.", "We use PostgreSQL."))
        assert (memory.recall("what car does she drive"), memory.recall("boiling point of mercury")) == ([car], [])
    Path("model").mkdir()
    for file in hub:
        shutil.copy(file, "model")
    monkeypatch.setenv("PROV_MEMORY_SEMANTIC", "model")
    with Memory("store") as memory:
        assert [claim.text for claim in memory.recall("database")] == ["We use PostgreSQL."] and vectors("store") == 2


def test_a_claim_that_is_accepted_after_later_ones_is_embedded(ledger):
    with Memory(":memory:") as other:
        other.remember("Maria owns a Toyota.", source="human")
        other.export("other.trig")
    with Memory(ledger(), semantic=Model()) as memory:
        memory.remember("I keep bees.", source="human")
        memory.load("other.trig")
        memory.remember("I have a dog.", source="human")
        assert memory.recall("car") == []
        memory.load("other.trig", accept=True)
        assert [claim.text for claim in memory.recall("car")] == ["Maria owns a Toyota."]
