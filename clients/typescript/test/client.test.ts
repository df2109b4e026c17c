import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { everything, Tagwell, TagwellError } from "tagwell";
import { startServer } from "./server.js";

const server = await startServer();
const admin = new Tagwell(server);

test("every operation of the API has a method", async () => {
  const sent: string[] = [];
  const client = new Tagwell({
    ...server,
    fetch: (address, request) => {
      sent.push(`${request?.method} ${new URL(String(address)).pathname}`);
      return fetch(address, request);
    },
  });
  const memory = client.namespace("NAMESPACE");
  const content = "Acme renewed the contract for $900, until 1 March 2027.";
  assert.equal((await memory.add({ id: "ID", content, properties: { org: "Acme" } })).id, "ID");
  assert.equal((await memory.addMany([{ content: "Tea", thread: "t" }])).results.length, 1);
  await memory.addMessages({ thread: "t", messages: [{ role: "user", content: "I like tea." }] });
  assert.equal((await memory.search({ query: "renew" })).results[0]?.content, content);
  assert.deepEqual((await memory.context({ query: "renew", standing: false })).ids, ["ID"]);
  assert.match((await memory.brief()).text, /I like tea/);
  assert.equal((await memory.similar({ text: content })).results[0]?.id, "ID");
  assert.equal((await memory.timeline({ about: "2027" })).results[0]?.id, "ID");
  assert.equal((await memory.histogram()).results[0]?.records, 3);
  assert.equal((await memory.counts({ label: "org" })).results[0]?.records, 1);
  assert.ok((await memory.fields()).results.some((field) => field.max === 900));
  assert.ok((await memory.graph.tags({ cue: "Acme" })).results.length);
  assert.equal((await memory.graph.contents({ cue: "Acme", tag: "renew" })).results[0]?.id, "ID");
  assert.ok((await memory.graph.links({ id: "ID" })).results.length);
  assert.equal((await memory.graph.tag({ tag: "renew" })).records, 1);
  assert.equal((await memory.graph.walk({ cues: ["Acme"] })).results[0]?.id, "ID");
  assert.equal((await memory.list({ where: ["org:Acme"] })).results.length, 1);
  const { results: tags } = await memory.tags("ID");
  assert.ok(tags.some((tag) => tag.kind === "term" && tag.term === "renew"));
  assert.equal((await memory.update("ID", { content: "Acme left." })).version, 2);
  assert.equal((await memory.get("ID")).content, "Acme left.");
  assert.equal((await memory.history("ID", { limit: 1 })).results[0]?.content, content);
  assert.equal((await memory.import(await (await memory.export()).blob())).refused, 0);
  assert.deepEqual(await memory.delete("ID", { purge: true }), { deleted: 1 });
  assert.deepEqual(await memory.deleteMatching({ thread: "t", dry_run: true }), { deleted: 2 });
  assert.equal((await memory.status()).records, 2);
  await client.tokens.create({ name: "NAME", namespace: "NAMESPACE" });
  assert.ok((await client.tokens.list()).results.some((token) => token.name === "NAME"));
  assert.deepEqual(await client.tokens.revoke("NAME"), { revoked: "NAME" });
  assert.equal((await client.namespaces({ prefix: "NAME" })).results.length, 1);
  assert.deepEqual(await client.erasePrefix("NAME"), { erased: 2 });
  assert.deepEqual(await client.erase("NAMESPACE"), { erased: 0 });

  const { paths } = (await (await fetch(`${server.url}/openapi.json`)).json()) as {
    paths: Record<string, object>;
  };
  const documented = Object.entries(paths)
    .filter(([path]) => path.startsWith("/v1/"))
    .flatMap(([path, methods]) =>
      Object.keys(methods).map(
        (method) =>
          `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, (_, name) => name.toUpperCase())}`,
      ),
    );
  assert.deepEqual(new Set(sent), new Set(documented));
});

test("names are sent as they are, or refused if a URL cannot hold them", async () => {
  const memory = admin.namespace("team/ü #1");
  for (const id of ["a/history", "50%2F", "?&+ #", "../.."]) {
    await memory.add({ id, content: "Hello." });
    assert.equal((await memory.get(id)).id, id);
  }
  await assert.rejects(memory.delete(".."), /id cannot be "\.\."/);
  await assert.rejects(admin.erase(""), /namespace cannot be ""/);
  await assert.rejects(admin.namespace(undefined as never).list(), /cannot be undefined/);
  assert.equal((await memory.status()).records, 4);
});

test("everything reads all pages", async () => {
  const memory = admin.namespace("paged");
  await memory.addMany(["a", "b", "c"].map((content) => ({ content })));
  const contents = [];
  for await (const record of everything((cursor) => memory.list({ cursor, limit: 2 }))) {
    contents.push(record.content);
  }
  assert.deepEqual(contents, ["c", "b", "a"]);
});

test("a refusal has its status, cause, field and request id", async () => {
  const refused = admin.namespace("a").add({ content: " " }, { requestId: "request-1" });
  const expected = { status: 422, field: "content", message: /empty/, requestId: "request-1" };
  await assert.rejects(refused, expected);
  await assert.rejects(refused, TagwellError);
});

test("a proxy's page is an error too", async () => {
  const page = async () => new Response("<html>", { status: 502, statusText: "Bad Gateway" });
  const listing = new Tagwell({ ...server, fetch: page }).namespaces();
  await assert.rejects(listing, { status: 502, message: "the server answered 502 Bad Gateway" });
});

test("a client does not show its token", () => {
  const shown = inspect([admin, admin.namespace("a")], { depth: null }) + JSON.stringify(admin);
  assert.ok(!shown.includes(server.token));
});

test("a request past the rate limit is tried again", async () => {
  const limited = await startServer("--rate-limit", "2");
  const burst = (client: Tagwell) => Array.from({ length: 6 }, () => client.namespaces());
  await Promise.all(burst(new Tagwell(limited)));
  await assert.rejects(Promise.all(burst(new Tagwell({ ...limited, retries: 0 }))), {
    status: 429,
  });
});
