/**
 * One user's life: a token, a chat, a context with a shared handbook, and erasure.
 *
 * It needs a running `tagwell serve`, with its address in TAGWELL_URL and a secret from
 * `tagwell tokens create back-end --admin` in TAGWELL_TOKEN.
 */

import { Tagwell, TagwellError } from "tagwell";

const url = process.env.TAGWELL_URL ?? "http://127.0.0.1:8470";
const admin = new Tagwell({ url, token: process.env.TAGWELL_TOKEN ?? "" });

await admin.namespace("handbook").add({
  id: "refunds",
  content: "A damaged order is refunded in full within 14 days.",
});

// Ann signs up. Her token writes to her own namespace, and reads the handbook.
const { token } = await admin.tokens.create({
  name: "ann",
  namespace: "user-ann",
  also_read: ["handbook"],
  expires_at: new Date(Date.now() + 3600_000).toISOString(),
});
const ann = new Tagwell({ url, token }).namespace("user-ann");

// She chats. The application sends the whole history each time, and only new turns are stored.
const messages = [
  { role: "system", content: "You are a shop's assistant." },
  { role: "user", content: "My order of a blue teapot arrived damaged." },
  { role: "assistant", content: "I am sorry to hear that." },
];
await ann.addMessages({ thread: "monday", messages });
messages.push({ role: "user", content: "Its lid is cracked." });
const added = await ann.addMessages({ thread: "monday", messages });
console.log(`New turns: ${added.results.length}`);

// Days later, one lookup gives the prompt what she said and what the handbook says.
const context = await ann.context({
  query: "Can my damaged order be refunded?",
  also_read: ["handbook"],
  max_tokens: 500,
});
console.log(context.text);

// She leaves. Her records and her token go, and the handbook stays.
const { erased } = await admin.erase("user-ann");
console.log(`Erased records: ${erased}`);
try {
  await ann.list();
} catch (error) {
  if (!(error instanceof TagwellError)) {
    throw error;
  }
  console.log(`Her token now gets: ${error.status}`);
}
