import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { test } from "node:test";
import {
  generateText,
  type ModelMessage,
  simulateReadableStream,
  stepCountIs,
  streamText,
  tool,
  wrapLanguageModel,
} from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { type Memory, Tagwell } from "tagwell";
import { type MemoryOptions, tagwellMiddleware } from "tagwell/ai-sdk";
import { z } from "zod";
import { startServer } from "./server.js";

const admin = new Tagwell(await startServer());
const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const finishReason = { unified: "stop", raw: undefined } as const;
const generated = (text: string) => ({
  content: [{ type: "text" as const, text }],
  finishReason,
  usage,
  warnings: [],
});

function replying(text: string, ending: { type: "error"; error: string }[] = []) {
  const deltas = text
    .split(/(?= )/)
    .map((delta) => ({ type: "text-delta" as const, id: "1", delta }));
  const chunks = [
    { type: "text-start" as const, id: "1" },
    ...deltas,
    { type: "text-end" as const, id: "1" },
    ...ending,
    { type: "finish" as const, finishReason, usage },
  ];
  return new MockLanguageModelV4({
    doGenerate: generated(text),
    doStream: { stream: simulateReadableStream({ chunks }) },
  });
}

const user = (content: string): ModelMessage => ({ role: "user", content });
const assistant = (content: string): ModelMessage => ({ role: "assistant", content });

async function stored(memory: Memory, thread: string) {
  return (await memory.timeline({ thread })).results.map((record) => record.content);
}

for (const streamed of [false, true]) {
  /** One call, with the reply's text and the prompt that the model was sent. */
  async function chat(options: MemoryOptions, messages: ModelMessage[], reply = "Noted, thanks.") {
    const mock = replying(reply);
    const middleware = tagwellMiddleware({ timeout: 60_000, ...options });
    const model = wrapLanguageModel({ model: mock, middleware });
    const call = { model, messages, instructions: "Be brief." };
    const text = streamed ? await streamText(call).text : (await generateText(call)).text;
    const prompt = [...mock.doGenerateCalls, ...mock.doStreamCalls][0]?.prompt ?? [];
    return { text, prompt, sent: JSON.stringify(prompt) };
  }
  const how = streamed ? "streamed" : "generated";

  test(`${how}: one conversation is recalled in the next, with a shared namespace`, async () => {
    const memory = admin.namespace(`recall-${how}`);
    await admin.namespace("handbook").add({ id: "a", content: "Walnuts are in the brownies." });
    await chat({ memory, thread: "monday" }, [user("I am allergic to walnuts.")]);
    const options = { memory, thread: "friday", alsoRead: ["handbook"] };
    const { prompt, sent } = await chat(options, [user("Are walnuts safe?")], "They are not.");
    assert.match(sent, /allergic to walnuts/);
    assert.match(sent, /in the brownies/);
    assert.deepEqual(prompt[0], { role: "system", content: "Be brief." });
    assert.deepEqual(await stored(memory, "friday"), ["Are walnuts safe?", "They are not."]);
  });

  test(`${how}: a turn is stored once, and recalled only when it is out of view`, async () => {
    const options = { memory: admin.namespace(`history-${how}`), thread: "t" };
    const history = [user("The kayak is yellow.")];
    await chat(options, history);
    history.push(assistant("Noted, thanks."), user("What colour is the kayak?"));
    assert.doesNotMatch((await chat(options, history, "Yellow.")).sent, /Recalled/);
    assert.match((await chat(options, [user("Which kayak?")], "That one.")).sent, /is yellow/);
    assert.equal((await stored(options.memory, "t")).length, 6);
  });

  test(`${how}: the brief says where the last conversation left off`, async () => {
    const memory = admin.namespace(`brief-${how}`);
    await chat({ memory, thread: "monday" }, [user("Next we pack for Lisbon.")]);
    const options = { memory, thread: "friday", store: false };
    const history = [user("Hello"), assistant("Hello!"), user("Where were we?")];
    const mentions = async (brief: boolean) =>
      (await chat({ ...options, brief }, history)).prompt.map((m) =>
        JSON.stringify(m).includes("Lisbon"),
      );
    assert.equal((await mentions(false))[1], false);
    assert.deepEqual(await mentions(true), [false, true, false, false]);
    assert.deepEqual(await stored(memory, "friday"), []);
  });

  test(`${how}: the call goes on if the memory hangs, is down or refuses`, async () => {
    const silent = createServer((socket) => socket.unref().resume()).listen(0, "127.0.0.1");
    await once(silent, "listening");
    const url = `http://127.0.0.1:${(silent.address() as AddressInfo).port}`;
    async function assertGoesOn(memory: Memory) {
      const errors: unknown[] = [];
      const options = {
        memory,
        thread: "t",
        timeout: 200,
        onError: (e: unknown) => errors.push(e),
      };
      assert.equal((await chat(options, [user("Hello")], "Hi there.")).text, "Hi there.");
      assert.equal(errors.length, 2);
    }
    const unreachable = new Tagwell({ url, token: "tw_a" }).namespace("a");
    await assertGoesOn(unreachable);
    silent.close();
    await assertGoesOn(unreachable);
    await assertGoesOn(admin.namespace("x".repeat(600)));
  });
}

test("a loop of tool calls stores the question and the answer, and nothing else", async () => {
  const memory = admin.namespace("tools");
  const toolCall = { type: "tool-call", toolCallId: "1", toolName: "find", input: "{}" } as const;
  const mock = new MockLanguageModelV4({
    doGenerate: [
      { ...generated(""), content: [toolCall], finishReason: { unified: "tool-calls", raw: "" } },
      generated("In the boathouse."),
    ],
  });
  const halfAnEmoji = "🛶".slice(0, 1);
  const photo = { type: "file", mediaType: "image/png", data: new Uint8Array(8) } as const;
  await generateText({
    model: wrapLanguageModel({
      model: mock,
      middleware: tagwellMiddleware({ memory, thread: "t", timeout: 60_000 }),
    }),
    messages: [
      {
        role: "user",
        content: [{ type: "text", text: `Where is the kayak?${halfAnEmoji}` }, photo],
      },
    ],
    tools: { find: tool({ inputSchema: z.object({}), execute: async () => "row 7" }) },
    stopWhen: stepCountIs(2),
  });
  assert.doesNotMatch(JSON.stringify(mock.doGenerateCalls[1]?.prompt), /Recalled/);
  assert.deepEqual(await stored(memory, "t"), ["Where is the kayak?", "In the boathouse."]);
});

test("a reply that broke off is not stored", async () => {
  const memory = admin.namespace("broken");
  const model = wrapLanguageModel({
    model: replying("The answer is", [{ type: "error", error: "overloaded" }]),
    middleware: tagwellMiddleware({ memory, thread: "t", timeout: 60_000 }),
  });
  await streamText({ model, prompt: "What is it?", onError: () => {} }).consumeStream();
  assert.deepEqual(await stored(memory, "t"), ["What is it?"]);
});
