import asyncio
import inspect
import subprocess
import sys
import threading
from datetime import UTC, datetime

import pytest

from prov_memory import InvalidInputError, Memory, StoreError
from prov_memory.async_memory import AsyncMemory

PUBLIC = [name for name in dir(Memory) if not name.startswith("_")]


def test_it_mirrors_every_public_member():
    assert [name for name in dir(AsyncMemory) if not name.startswith("_")] == PUBLIC
    assert inspect.signature(AsyncMemory) == inspect.signature(Memory)
    for name in filter(lambda name: callable(getattr(Memory, name)), PUBLIC):
        mirror = getattr(AsyncMemory, name)
        assert mirror.__wrapped__ is getattr(Memory, name)
        assert inspect.iscoroutinefunction(mirror) == (name not in ("scoped", "claims", "changes", "tools")), name


def test_a_story():
    async def story():
        async with AsyncMemory("store", agent="coder", principal="alice") as memory:
            told = await memory.remember("Deploys are on Monday.", source="human")
            await memory.supersede(told, "Deploys are on Tuesday.", source="human", reason="moved")
            assert [claim.text for claim in await memory.recall("deploys")] == ["Deploys are on Tuesday."]
            assert len([change async for change in memory.changes()]) == 2
            async with memory.scoped("other", principal="bob") as other:
                assert (type(other), other.scope, other.principal, other.agent) == (
                    AsyncMemory,
                    "other",
                    "bob",
                    "coder",
                )
                written = await other.remember_many({"text": f"note {n}", "source": "model"} for n in range(210))
                assert [claim async for claim in other.claims()] == list(written)
            await asyncio.gather(*(memory.remember(f"guess {n}", source="model") for n in range(8)))
            assert len([claim async for claim in memory.claims(sources="model")]) == 8
            with pytest.raises(InvalidInputError, match="source"):
                await memory.remember("no class")
            with pytest.raises(InvalidInputError, match="scope"):
                memory.scoped("")
        with pytest.raises(StoreError, match="closed"):
            await memory.recall()

    asyncio.run(story())


def test_the_loop_runs_on_while_the_store_opens_and_writes():
    opening, writing = threading.Event(), threading.Event()

    class SlowPath:
        def __fspath__(self):
            assert opening.wait(20)
            return "store"

    def clock():
        assert writing.wait(20)
        return datetime.now(UTC)

    async def story():
        memory = AsyncMemory(SlowPath(), clock=clock)
        write = asyncio.create_task(memory.scoped("team").remember("A guess.", source="model"))
        for gate in (opening, writing):
            await asyncio.sleep(0.01)
            assert not write.done()
            assert "AsyncMemory" in repr(memory)
            gate.set()
        assert (await write).scope == "team"
        await memory.close()

    asyncio.run(story())


def test_it_can_be_made_outside_a_loop_and_used_in_several():
    memory = AsyncMemory(":memory:")
    claim = asyncio.run(memory.remember("A guess.", source="model"))
    assert asyncio.run(memory.get(claim)) == claim
    assert memory.path is None
    asyncio.run(memory.close())


def test_a_store_that_cannot_be_opened_says_so():
    async def enter():
        async with AsyncMemory("missing", create=False):
            pass

    for attempt in (lambda: asyncio.run(enter()), lambda: AsyncMemory("missing", create=False)):
        with pytest.raises(StoreError, match="missing"):
            attempt()


def test_the_package_does_not_import_asyncio():
    subprocess.run([sys.executable, "-c", "import prov_memory, sys; assert 'asyncio' not in sys.modules"], check=True)
