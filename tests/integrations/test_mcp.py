"""The official client drives real server processes."""

import asyncio
import os
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hook_driver import PROGRAM, hook

from prov_memory import Memory

mcp = pytest.importorskip("mcp", reason="needs the mcp extra")


def client(agent="coder", **options):
    arguments = [*PROGRAM[1:], "--agent", agent, "mcp"]
    return mcp.Client(mcp.StdioServerParameters(command=PROGRAM[0], args=arguments, env=dict(os.environ)), **options)


async def call(connected, name, **arguments):
    result = await connected.call_tool(name, arguments)
    assert not result.is_error, result.content
    return result.content[0].text, result.structured_content


def test_told_observed_guessed_restarted_edited_and_recalled_as_a_stale_guess():
    Path("config.yaml").write_text("timeout: 30\n")

    async def story():
        async with client() as first:
            assert {"remember", "recall", "why"} <= {tool.name for tool in (await first.list_tools()).tools}
            hook("UserPromptSubmit", prompt="CI is slow. Never raise the timeout on a Friday.")
            told, _ = await call(first, "remember", text="Never raise the timeout on a Friday.", source="human")
            cut, _ = await call(first, "remember", text="raise the timeout on a Friday", source="human")
            _, seen = await call(first, "remember", text="timeout: 30", source="tool", file="config.yaml")
            premises = [seen["claims"][0]["id"]]
            await call(first, "remember", text="The timeout is too low.", source="model", derived_from=premises)
            assert (told[:6], cut[:8], seen["claims"][0]["label"][:5]) == ("[human", "[relayed", "[tool")
            refused = await first.call_tool("remember", {"text": ["x"], "source": "model"})
            assert refused.is_error and "argument text" in refused.content[0].text
        async with client(mode="legacy") as second:
            Path("config.yaml").write_text("timeout: 90\n")
            assert "1 stale" in (await call(second, "check"))[0]
            text, data = await call(second, "recall", query="too low")
            (guess,) = data["claims"]
            assert text.startswith("[model · hypothesis · STALE") and text.startswith(guess["label"])
            assert (guess["source"], guess["status"]) == ("model", "stale")
            assert "config.yaml" in (await call(second, "why", claim=guess["id"]))[0]

    asyncio.run(story())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_confirm_asks_the_person(mode):
    answers, questions = [("decline", None), ("accept", {"confirm": False}), ("accept", {"confirm": True})], []

    async def person(context, params):
        questions.append(params.message)
        action, content = answers[len(questions) - 1]
        return mcp.types.ElicitResult(action=action, content=content)

    async def story():
        async with client(mode=mode, elicitation_callback=person) as asking:
            return [(await call(asking, "confirm", claim=guess.id))[1]["applied"] for _ in answers]

    with Memory() as memory:
        guess = memory.remember("It is DNS.", source="model")
        assert asyncio.run(story()) == [False, False, True] and str(guess) in questions[0]
        assert memory.get(guess).confirmed_by == ("user",)


def test_three_servers_and_the_hooks_share_one_store():
    async def notes(connected, name):
        for number in range(10):
            _, data = await call(connected, "remember", text=f"Note {number} of {name}.", source="model")
        assert "cannot be asked" in (await call(connected, "confirm", claim=data["claims"][0]["id"]))[0]
        await call(connected, "why", claim=data["claims"][0]["id"])

    def prompts():
        for number in range(3):
            hook("UserPromptSubmit", prompt=f"Prompt {number}.")

    async def story():
        async with AsyncExitStack() as stack:
            servers = {name: await stack.enter_async_context(client(name)) for name in "abc"}
            await asyncio.gather(asyncio.to_thread(prompts), *(notes(each, name) for name, each in servers.items()))
            return [len((await call(each, "recall", limit=100))[1]["claims"]) for each in servers.values()]

    assert asyncio.run(story()) == [33, 33, 33]
    with Memory() as memory:
        assert memory.verify().ok
