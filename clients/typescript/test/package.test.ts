/** The packed tarball, in a project outside the checkout that has the AI SDK's older major. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { startServer, temporaryFolder } from "./server.js";

const CHAT = `
import { generateText, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Tagwell } from "tagwell";
import { tagwellMiddleware } from "tagwell/ai-sdk";

const { TAGWELL_URL: url = "", TAGWELL_TOKEN: token = "" } = process.env;
const memory = new Tagwell({ url, token }).namespace("user-bob");
const mock = new MockLanguageModelV3({
  doGenerate: {
    content: [{ type: "text", text: "Noted." }],
    finishReason: { unified: "stop", raw: undefined },
    usage: {
      inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 1, text: 1, reasoning: 0 },
    },
    warnings: [],
  },
});
for (const [thread, prompt] of [["a", "My kayak is yellow."], ["b", "Which kayak?"]] as const) {
  const middleware = tagwellMiddleware({ memory, thread, timeout: 60_000 });
  await generateText({ model: wrapLanguageModel({ model: mock, middleware }), prompt });
}
console.log(JSON.stringify(mock.doGenerateCalls[1]?.prompt));
`;

const server = await startServer();
const project = temporaryFolder();
const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

function run(program: string, ...words: string[]): string {
  const env = { ...process.env, TAGWELL_URL: server.url, TAGWELL_TOKEN: server.token };
  return execFileSync(program, words, { cwd: project, env, encoding: "utf8" });
}

run("npm", "pack", "--silent", "--ignore-scripts", resolve("."));
const [tarball] = readdirSync(project);
const dependencies = {
  tagwell: `file:${tarball}`,
  ai: "6.0.343",
  zod: devDependencies.zod,
  "@types/node": devDependencies["@types/node"],
};
writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module", dependencies }));
writeFileSync(join(project, "chat.ts"), CHAT);
copyFileSync("examples/users-life.ts", join(project, "users-life.ts"));
run("npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--no-package-lock");
const strictly = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
run(resolve("node_modules/.bin/tsc"), ...strictly, "users-life.ts", "chat.ts");

test("the example goes through a user's life", () => {
  const shown = run("node", "users-life.js");
  assert.match(shown, /^New turns: 1$/m);
  assert.match(shown, /blue teapot arrived damaged/);
  assert.match(shown, /refunded in full within 14 days/);
  assert.match(shown, /Erased records: 3\nHer token now gets: 401\n$/);
});

test("the middleware recalls under the older SDK", () => {
  assert.match(run("node", "chat.js"), /My kayak is yellow/);
});
