"""An agent that recalls one conversation in the next. Its model is scripted, so it needs no key.

python examples/openai_agents_memory.py
"""

import asyncio
import tempfile
from pathlib import Path

from agents import Agent, RunConfig, Runner, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message

import tagwell
from tagwell_openai_agents import RecallFilter, TagwellSession


async def main(memory: tagwell.Memory) -> None:
    model = ScriptedModel([[assistant_message("Noted.")], [assistant_message("Walnuts.")]])
    agent = Agent("Assistant", model=model)
    config = RunConfig(call_model_input_filter=RecallFilter(memory))
    turns = {"monday": "I am allergic to walnuts.", "friday": "What am I allergic to?"}
    for session_id, said in turns.items():
        await Runner.run(agent, said, session=TagwellSession(session_id, memory), run_config=config)
    print("On Friday the model was sent:")
    for item in model.calls[-1].input:
        print(f"\n{item['content']}")


set_tracing_disabled(True)
with (
    tempfile.TemporaryDirectory() as folder,
    tagwell.open(Path(folder) / "memory.db", profile="agent") as opened,
):
    asyncio.run(main(opened))
