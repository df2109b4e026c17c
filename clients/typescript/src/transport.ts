/** Sending one request. Its path, arguments and reply are typed by the OpenAPI document. */

import type { components, paths } from "./schema.js";

export interface ClientOptions {
  /** The server's address, such as `https://memory.example.com`. */
  url: string;
  /** A secret from `tagwell tokens create` or `tokens.create`. */
  token: string;
  /** How often to try again after a 429, which means that nothing was done. By default, twice. */
  retries?: number;
  /** Used in place of the global `fetch`. */
  fetch?: typeof fetch;
}

export interface CallOptions {
  /** Ends the call, such as `AbortSignal.timeout(5000)`. A write may be stored all the same. */
  signal?: AbortSignal;
  /** An id for the server to log. By default it makes one. */
  requestId?: string;
}

/** A reply that was not a success. A network failure or an abort is thrown as `fetch` throws it. */
export class TagwellError extends Error {
  override readonly name = "TagwellError";
  readonly status: number;
  /** The argument or header at fault, if one is. */
  readonly field: string | null;
  /** What to look for in the server's log. */
  readonly requestId: string | null;

  constructor(response: Response, problem?: components["schemas"]["Problem"]) {
    super(problem?.message ?? `the server answered ${response.status} ${response.statusText}`);
    this.status = response.status;
    this.field = problem?.field ?? null;
    this.requestId = response.headers.get("X-Request-ID");
  }
}

type Method = "get" | "post" | "patch" | "delete";
type Json<Content> = { content: { "application/json": Content } };

export type Body<Operation> = Operation extends { requestBody?: Json<infer Value> }
  ? unknown extends Value
    ? never
    : Value
  : never;
export type Query<Operation> = Operation extends { parameters: { query?: infer Value } }
  ? NonNullable<Value>
  : never;
export type Reply<Operation> = Operation extends {
  responses: { 200: Json<infer Value> } | { 201: Json<infer Value> };
}
  ? Value
  : never;

interface Parts<Operation> {
  path?: Record<string, string>;
  query?: Query<Operation>;
  body?: Body<Operation>;
  file?: Blob;
}

const LONGEST_RETRY_SECONDS = 10;

export class Transport {
  // Private at run time too, so that logging a client does not show its token.
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    if (!options.url || !options.token) {
      throw new TypeError("a Tagwell client needs both a url and a token");
    }
    this.#options = options;
  }

  async json<Path extends keyof paths, Verb extends Method>(
    method: Verb,
    path: Path,
    parts: Parts<paths[Path][Verb]>,
    options?: CallOptions,
  ): Promise<Reply<paths[Path][Verb]>> {
    return (await this.send(method, path, parts, options)).json();
  }

  async send<Path extends keyof paths, Verb extends Method>(
    method: Verb,
    path: Path,
    parts: Parts<paths[Path][Verb]>,
    { signal, requestId }: CallOptions = {},
  ): Promise<Response> {
    const { url, token, retries = 2, fetch: send = fetch } = this.#options;
    const address = url.replace(/\/+$/, "") + filled(path, parts.path) + search(parts.query);
    const headers = {
      Authorization: `Bearer ${token}`,
      "Content-Type": parts.file ? "application/octet-stream" : "application/json",
      ...(requestId && { "X-Request-ID": requestId }),
    };
    const body = parts.file ?? JSON.stringify(parts.body);
    for (let attempt = 0; ; attempt++) {
      const response = await send(address, { method: method.toUpperCase(), headers, body, signal });
      if (response.ok) {
        return response;
      }
      // A proxy's own errors are not JSON.
      const refusal = await response.json().catch(() => undefined);
      const seconds = Number(response.headers.get("Retry-After") ?? 1);
      if (response.status !== 429 || attempt >= retries || !(seconds <= LONGEST_RETRY_SECONDS)) {
        throw new TagwellError(response, refusal?.error);
      }
      // The random part keeps clients that were refused together from coming back together.
      await pause(seconds * 1000 * (1 + Math.random() / 2), signal);
    }
  }
}

function filled(path: string, values: Record<string, string> = {}): string {
  return path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = values[name];
    // fetch resolves "." and "..", even if they are percent-encoded, and would reach another route.
    if (typeof value !== "string" || ["", ".", ".."].includes(value)) {
      throw new TypeError(`${name} cannot be ${JSON.stringify(value)}`);
    }
    return encodeURIComponent(value);
  });
}

function search(query: object = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => [name, String(each)]),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, milliseconds);
    signal?.addEventListener("abort", end);
  });
}
