/** A client for `tagwell serve`. It needs only `fetch`. */

import { Memory } from "./memory.js";
import type { components, operations } from "./schema.js";
import {
  type Body,
  type CallOptions,
  type ClientOptions,
  type Query,
  Transport,
} from "./transport.js";

export type { components, operations, paths } from "./schema.js";
export { TagwellError } from "./transport.js";
export type { CallOptions, ClientOptions, Memory };

export type Context = components["schemas"]["Context"];
export type Hit = components["schemas"]["Hit"];
export type StoredRecord = components["schemas"]["Record"];
export type Token = components["schemas"]["Token"];

export class Tagwell {
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
  }

  /** An isolated set of records, such as one user's. The first write creates it. */
  namespace(name: string): Memory {
    return new Memory(this.#transport, name);
  }

  /** The namespaces that the token may read, with their numbers of records. */
  namespaces(query?: Query<operations["namespaces"]>, options?: CallOptions) {
    return this.#transport.json("get", "/v1/namespaces", { query }, options);
  }

  /** Remove a namespace for good, and revoke the tokens made for it. It needs an admin token. */
  erase(namespace: string, options?: CallOptions) {
    const parts = { path: { namespace } };
    return this.#transport.json("delete", "/v1/namespaces/{namespace}", parts, options);
  }

  /** `erase`, for every namespace whose name starts with `prefix`. */
  erasePrefix(prefix: string, options?: CallOptions) {
    return this.#transport.json("delete", "/v1/namespaces", { query: { prefix } }, options);
  }

  /** These need an admin token. */
  readonly tokens = {
    /** Make a token. Its secret is the reply's `token`, and cannot be had again. */
    create: (body: Body<operations["create_token"]>, options?: CallOptions) =>
      this.#transport.json("post", "/v1/tokens", { body }, options),
    /** A page of the tokens, without their secrets. */
    list: (query?: Query<operations["list_tokens"]>, options?: CallOptions) =>
      this.#transport.json("get", "/v1/tokens", { query }, options),
    /** Revoke a token, from the next request on. */
    revoke: (name: string, options?: CallOptions) =>
      this.#transport.json("delete", "/v1/tokens/{name}", { path: { name } }, options),
  };
}

/** The results of all pages: `everything((cursor) => memory.list({ cursor }))`. */
export async function* everything<Result>(
  page: (cursor?: string) => Promise<{ results: Result[]; next_cursor: string | null }>,
): AsyncGenerator<Result> {
  let cursor: string | undefined;
  do {
    const { results, next_cursor } = await page(cursor);
    yield* results;
    cursor = next_cursor ?? undefined;
  } while (cursor);
}
