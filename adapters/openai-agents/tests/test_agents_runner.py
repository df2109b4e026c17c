"""The session and the filter under the SDK's real `Runner`, with a scripted model."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from agents import Agent, RunConfig, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from tagwell_openai_agents import RecallFilter, TagwellSession
from tagwell_openai_agents.recall import HEADING


@function_tool
def locate(thing: str) -> str:
    """Say where something is."""
    return f"{thing}: boathouse"


def run(said, session, *steps, streamed=False, recall=None):
    """Run one turn, and return the model's calls and the turn's result."""
    model = ScriptedModel(steps or [[assistant_message("Noted.")]])
    agent = Agent("helper", instructions="Be brief.", model=model, tools=[locate])
    options = {"session": session, "run_config": RunConfig(call_model_input_filter=recall)}

    async def turn():
        if not streamed:
            return await Runner.run(agent, said, **options)
        result = Runner.run_streamed(agent, said, **options)
        async for _ in result.stream_events():
            pass
        return result

    result = asyncio.run(turn())
    return model.calls, result


WITH_A_TOOL = (
    [function_call("locate", {"thing": "kayak"}, call_id="1")],
    [assistant_message("In the boathouse.")],
)


@pytest.mark.parametrize("streamed", [False, True])
def test_the_next_turn_is_given_the_whole_history(memory, streamed):
    session = TagwellSession("trip", memory)
    _, first = run("Where is the kayak?", session, *WITH_A_TOOL, streamed=streamed)
    (call,), _ = run("Thanks.", TagwellSession("trip", memory), streamed=streamed)
    assert len(call.input) == 5
    assert call.input == [*first.to_input_list(), {"role": "user", "content": "Thanks."}]


@pytest.mark.parametrize("streamed", [False, True])
def test_another_session_is_recalled_for_each_call_and_not_stored(memory, streamed):
    run("My kayak is\nyellow.", TagwellSession("earlier", memory))
    session, recall = TagwellSession("now", memory), RecallFilter(memory)
    calls, _ = run("Find my kayak.", session, *WITH_A_TOOL, streamed=streamed, recall=recall)
    assert len(calls) == 2
    for call in calls:
        recalled, asked, *_ = call.input
        assert recalled["content"].startswith(HEADING)
        assert "[user] > My kayak is\n  | yellow." in recalled["content"]
        assert "Find my kayak" not in recalled["content"]
        assert (asked["content"], call.system_instructions) == ("Find my kayak.", "Be brief.")
    stored = asyncio.run(session.get_items())
    assert [item.get("role", item.get("type")) for item in stored] == [
        "user",
        "function_call",
        "function_call_output",
        "assistant",
    ]
    assert stored[0]["content"] == "Find my kayak."


def test_nothing_is_added_that_is_irrelevant_or_already_in_view(memory):
    memory.add("The invoice is overdue.")
    session, recall = TagwellSession("now", memory), RecallFilter(memory)
    (first,), _ = run("My kayak is yellow.", session, recall=recall)
    (second,), _ = run("What colour is my kayak?", session, recall=recall)
    assert (len(first.input), len(second.input)) == (1, 3)


def test_recall_takes_filters_and_a_budget(memory):
    memory.add("The kayak is red.", properties={"owner": "bob"})
    memory.add("The kayak is blue.", properties={"owner": "ann"}, thread="private")
    memory.add("The kayak is yellow. " + "It floats. " * 500, properties={"owner": "ann"})
    recall = RecallFilter(memory, max_tokens=100, exclude_thread="private", where=["owner:ann"])
    (call,), _ = run("Which kayak?", None, recall=recall)
    recalled = call.input[0]["content"]
    assert [colour for colour in ("red", "blue", "yellow") if f"is {colour}" in recalled] == [
        "yellow"
    ]
    assert len(recalled) < 700


def test_the_brief_opens_the_input_and_a_shared_namespace_is_recalled(memory):
    memory.store.namespace("handbook").add("A kayak is rented by the hour.")
    run("Next we pack for Lisbon.", TagwellSession("earlier", memory))
    session = TagwellSession("now", memory)
    recall = RecallFilter(memory, brief=True, also_read=["handbook"])
    run("Good morning.", session, recall=recall)
    (call,), _ = run("Can I rent a kayak?", session, recall=recall)
    brief, greeting, _, context, _ = (str(item["content"]) for item in call.input)
    assert ("Lisbon" in brief, "morning" in brief, greeting) == (True, False, "Good morning.")
    assert ("by the hour" in context, "Lisbon" in context) == (True, False)


@pytest.mark.slow
def test_the_example_runs(tmp_path):
    example = Path(__file__).parents[3] / "examples" / "openai_agents_memory.py"
    shown = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    assert "[user] > I am allergic to walnuts." in shown
