"""What a graph may expect of any store, on ours and on LangGraph's own."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest

pytest.importorskip("langgraph", reason="needs the langgraph extra")

from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, GetOp, InvalidNamespaceError, ListNamespacesOp, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from prov_memory.integrations.langgraph import ProvMemoryStore

NS = ("users", "alice")


def embed(texts):
    return [[float(word in text) for word in ("pizza", "tea")] + [0.1] for text in texts]


@pytest.fixture(params=["ours", "theirs"])
def store(request, memory):
    return ProvMemoryStore(memory) if request.param == "ours" else InMemoryStore(index={"dims": 3, "embed": embed})


def keys(items):
    return [item.key for item in items]


@pytest.mark.parametrize(
    "value",
    [
        {},
        {"text": "  Two\r\nlines \n"},
        {"text": ""},
        {"source": "human"},
        {"a": 1, "source": "tool", "b": 1.0, "c": "1", "d": True, "e": None, "f": "null", "": 2**70},
        {"source": "wikipedia", "deep": {"er": [{"x": "a\n  b\\n\t"}, [], {}]}, "a: b\n": "c\nd: e"},
        {"source": ["human"], "text": "nul \x00, half \ud800, 图书馆 🙂"},
        {"text": "long " * 20_000, "numbers": list(range(2_000))},
    ],
    ids=range(8),
)
def test_a_value_comes_back_exactly(store, value):
    store.put(NS, "k", value, index=False)
    item = store.get(NS, "k")
    assert (item.namespace, item.key, repr(item.value)) == (NS, "k", repr(value))
    assert store.search(NS)[0].value == value


@pytest.mark.parametrize("first", [{}, {"source": "human"}, {"source": "tool"}, {"source": "relayed"}])
@pytest.mark.parametrize("second", [{}, {"source": "human"}, {"source": "tool"}])
def test_the_last_write_is_what_is_read(store, first, second):
    a, b = {"text": "A", **first}, {"text": "B", **second}
    for value in (None, a, b, a, a, None, a, None, b, a, b, None):
        store.put(NS, "k", value) if value else store.delete(NS, "k")
        item = store.get(NS, "k")
        assert (item and item.value) == value
        assert [each.value for each in store.search(NS)] == ([value] if value else [])


def test_one_value_under_keys_that_look_alike(store):
    names = ["a", "A", " a", "", "%", "a/b", "a%2Fb", "\x00", "http://x/100%", "k" * 2_000]
    store.batch([PutOp(NS, name, {"text": "same"}, index=False) for name in names])
    store.delete(NS, "a")
    assert keys(store.search(NS)) == names[1:]
    assert [store.get(NS, name).key for name in names[1:]] == names[1:]


def test_namespaces_never_cross(store):
    spaces = [(label,) for label in ("a_b", "a-b", "a_b2", "%", "a/b", "a%2Fb", "a", "A", "a ", " ", "é", "\n")]
    for number, namespace in enumerate(spaces):
        store.put(namespace, "k", {"n": number})
    for number, namespace in enumerate(spaces):
        assert [(item.namespace, item.value) for item in store.search(namespace)] == [(namespace, {"n": number})]
    assert store.list_namespaces() == sorted(spaces)
    assert store.get(("a", "b"), "k") is None
    with pytest.raises(InvalidNamespaceError):
        store.put((), "k", {})


def test_times(store):
    store.put(NS, "k", {"n": 1})
    first = store.get(NS, "k")
    store.put(NS, "k", {"n": 2})
    second = store.get(NS, "k")
    assert first.created_at <= first.updated_at < second.updated_at
    assert first.created_at <= second.created_at <= second.updated_at
    assert second.created_at.tzinfo
    assert second == store.get(NS, "k")


def test_filters_and_pages(store):
    for n in range(5):
        store.put(NS, str(n), {"n": n, "meta": {"odd": n % 2 == 1, "half": n / 2}, "tags": ["x", n]})
    for wanted, found in [
        ({"n": 2}, "2"),
        ({"n": {"$eq": 2}}, "2"),
        ({"n": {"$ne": 2}}, "0134"),
        ({"n": {"$gt": 1, "$lte": 3}}, "23"),
        ({"n": {"$gte": "3"}}, "34"),
        ({"meta": {"odd": True}}, "13"),
        ({"meta": {"half": {"$lt": 1}}, "n": 1}, "1"),
        ({"tags": ["x", 4]}, "4"),
        ({"tags": ["x"]}, ""),
        ({"missing": 1}, ""),
    ]:
        assert keys(store.search(NS, filter=wanted)) == list(found), wanted
    assert keys(store.search(NS, limit=2, offset=1)) == ["1", "2"]
    assert keys(store.search(NS, filter={"n": {"$gt": 0}}, limit=2, offset=3)) == ["4"]
    assert store.search(NS, limit=0) == []
    with pytest.raises(ValueError, match=r"\$near"):
        store.search(NS, filter={"n": {"$near": 1}})


def test_a_query_ranks_and_unindexed_items_come_last(store):
    store.put(NS, "drink", {"text": "Likes tea", "n": 1})
    store.put(NS, "hidden", {"text": "pizza pizza", "n": 1}, index=False)
    store.put(NS, "food", {"likes": {"most": "Hot\npizza"}, "n": 2})
    found = store.search(("users",), query="pizza")
    assert keys(found) == ["food", "drink", "hidden"]
    assert found[0].score > 0
    assert found[2].score is None
    assert keys(store.search(NS, query="pizza", limit=1, offset=1)) == ["drink"]
    assert keys(store.search(NS, query="pizza", filter={"n": 1})) == ["drink", "hidden"]


def test_prefixes_and_lists_of_namespaces(store):
    spaces = [("a", "b", "c"), ("a", "b", "d"), ("a", "x", "c"), ("ab",), ("z", "b")]
    store.batch([PutOp(namespace, "k", {"n": 1}, index=False) for namespace in spaces])
    assert [item.namespace for item in store.search(("a",))] == spaces[:3]
    assert len(store.search(())) == 5
    assert store.search(("nowhere",), query="n") == []
    assert store.list_namespaces(prefix=("a", "b")) == spaces[:2]
    assert store.list_namespaces(suffix=("c",)) == [spaces[0], spaces[2]]
    assert store.list_namespaces(prefix=("*", "b"), suffix=("b", "*")) == spaces[:2]
    assert store.list_namespaces(max_depth=2) == [("a", "b"), ("a", "x"), ("ab",), ("z", "b")]
    assert store.list_namespaces(max_depth=1, offset=1, limit=1) == [("ab",)]


def test_a_batch_reads_first_and_the_last_put_wins(store):
    store.put(NS, "k", {"n": 0})
    ops = [PutOp(NS, "k", {"n": 1}), GetOp(NS, "k"), PutOp(NS, "k", {"n": 2}), SearchOp(NS), ListNamespacesOp()]
    put, got, again, found, spaces = store.batch(iter(ops))
    assert (put, got.value, again, keys(found), spaces) == (None, {"n": 0}, None, ["k"], [NS])
    assert store.get(NS, "k").value == {"n": 2}


def test_threads_leave_one_item(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.put(NS, "k", {"n": n}), range(12)))
    assert keys(store.search(NS)) == ["k"]


def test_async_calls(store):
    async def story():
        await asyncio.gather(*(store.aput(NS, name, {"text": name}) for name in ("tea", "pizza")))
        assert (await store.aget(NS, "tea")).value == {"text": "tea"}
        assert keys(await store.asearch(NS, query="pizza", limit=1)) == ["pizza"]
        assert await store.alist_namespaces() == [NS]
        await store.adelete(NS, "tea")
        assert await store.aget(NS, "tea") is None

    asyncio.run(story())


class Chat(TypedDict):
    said: str
    known: list[str]


def test_a_compiled_graph_remembers_across_runs(store):
    def listen(state: Chat, *, store: BaseStore):
        store.put(NS, state["said"], {"text": state["said"], "source": "human"})
        store.put(NS, "guess", {"text": f"Wants more: {len(state['said'])}"})

    def answer(state: Chat, *, store: BaseStore):
        return {"known": sorted(item.value["text"] for item in store.search(NS))}

    graph = StateGraph(Chat).add_sequence([listen, answer]).add_edge(START, "listen").compile(store=store)
    assert graph.invoke({"said": "tea"})["known"] == ["Wants more: 3", "tea"]
    assert asyncio.run(graph.ainvoke({"said": "pizza"}))["known"] == ["Wants more: 5", "pizza", "tea"]
