/** One namespace. Arguments and replies have the names that they have in the HTTP API. */

import type { operations, paths } from "./schema.js";
import type { Body, CallOptions, Query, Transport } from "./transport.js";

const BASE = "/v1/namespaces/{namespace}";

/** The routes under a namespace that take a JSON body by POST. */
type Posted = {
  [Path in keyof paths]: Path extends `${typeof BASE}/${infer Route}`
    ? [Body<paths[Path]["post"]>] extends [never]
      ? never
      : Route
    : never;
}[keyof paths];
type Arguments<Route extends Posted> = Body<paths[`${typeof BASE}/${Route}`]["post"]>;

/** Any framework's own message type is accepted, which an index signature would not allow. */
type Chat = Omit<Arguments<"messages">, "messages"> & { messages: readonly object[] };

export class Memory {
  readonly namespace: string;
  readonly #transport: Transport;

  /** Get one from `Tagwell.namespace`. */
  constructor(transport: Transport, namespace: string) {
    this.#transport = transport;
    this.namespace = namespace;
  }

  /** Store a chat's turns. Sending a thread's history again stores only what is new. */
  addMessages(chat: Chat, options?: CallOptions) {
    return this.#post("messages", chat as Arguments<"messages">, options);
  }

  /** Store a record. An id that exists gets a new version. */
  add(record: Arguments<"records">, options?: CallOptions) {
    return this.#post("records", record, options);
  }

  /** Store a list of records. One bad record refuses them all. */
  addMany(records: Arguments<"batch">, options?: CallOptions) {
    return this.#post("batch", records, options);
  }

  /** The best evidence for a query, as text for a prompt. */
  context(request: Arguments<"context">, options?: CallOptions) {
    return this.#post("context", request, options);
  }

  /** What the user has said should hold for good, and where the latest threads left off. */
  brief(request: Arguments<"brief"> = {}, options?: CallOptions) {
    return this.#post("brief", request, options);
  }

  /** The records that best match a query. */
  search(request: Arguments<"search">, options?: CallOptions) {
    return this.#post("search", request, options);
  }

  /** The records that a new one with this text would repeat or contradict. */
  similar(request: Arguments<"similar">, options?: CallOptions) {
    return this.#post("similar", request, options);
  }

  /** Records in time order. */
  timeline(request: Arguments<"timeline"> = {}, options?: CallOptions) {
    return this.#post("timeline", request, options);
  }

  /** The timeline's records, counted by a unit of time. */
  histogram(request: Arguments<"histogram"> = {}, options?: CallOptions) {
    return this.#post("histogram", request, options);
  }

  /** The commonest properties, or values of a field, each with its number of records. */
  counts(request: Arguments<"counts"> = {}, options?: CallOptions) {
    return this.#post("counts", request, options);
  }

  /** The fields that plugins have derived, each with its number of records and its range. */
  fields(request: Arguments<"fields"> = {}, options?: CallOptions) {
    return this.#post("fields", request, options);
  }

  /** The graph of cues, associative tags and records. */
  readonly graph = {
    tags: (request: Arguments<"graph/tags">, options?: CallOptions) =>
      this.#post("graph/tags", request, options),
    contents: (request: Arguments<"graph/contents">, options?: CallOptions) =>
      this.#post("graph/contents", request, options),
    links: (request: Arguments<"graph/links">, options?: CallOptions) =>
      this.#post("graph/links", request, options),
    tag: (request: Arguments<"graph/tag">, options?: CallOptions) =>
      this.#post("graph/tag", request, options),
    walk: (request: Arguments<"graph/walk">, options?: CallOptions) =>
      this.#post("graph/walk", request, options),
  };

  /** A page of records, latest first. */
  list(query?: Query<operations["list_records"]>, options?: CallOptions) {
    return this.#transport.json("get", `${BASE}/records`, { path: this.#path(), query }, options);
  }

  /** One record, even if it is superseded or has expired. */
  get(id: string, query?: Query<operations["get"]>, options?: CallOptions) {
    const parts = { path: this.#path(id), query };
    return this.#transport.json("get", `${BASE}/records/{id}`, parts, options);
  }

  /** A page of a record's versions, oldest first. */
  history(id: string, query?: Query<operations["history"]>, options?: CallOptions) {
    const parts = { path: this.#path(id), query };
    return this.#transport.json("get", `${BASE}/records/{id}/history`, parts, options);
  }

  /** A page of the tags that were derived from a record. */
  tags(id: string, query?: Query<operations["tags"]>, options?: CallOptions) {
    const parts = { path: this.#path(id), query };
    return this.#transport.json("get", `${BASE}/records/{id}/tags`, parts, options);
  }

  /** Make a new version of a record, in which only what you name differs. */
  update(id: string, body: Body<operations["update"]>, options?: CallOptions) {
    const parts = { path: this.#path(id), body };
    return this.#transport.json("patch", `${BASE}/records/{id}`, parts, options);
  }

  /** Delete a record. Its history is kept, unless `purge` is true. */
  delete(id: string, query?: Query<operations["delete"]>, options?: CallOptions) {
    const parts = { path: this.#path(id), query };
    return this.#transport.json("delete", `${BASE}/records/{id}`, parts, options);
  }

  /** Delete the records that pass some filters. With no condition it is refused. */
  deleteMatching(conditions: Arguments<"delete">, options?: CallOptions) {
    return this.#post("delete", conditions, options);
  }

  /** Import a file. Rows that cannot be read are listed in the report's `problems`. */
  import(file: Blob, query?: Query<operations["import_file"]>, options?: CallOptions) {
    const parts = { path: this.#path(), query, file };
    return this.#transport.json("post", `${BASE}/import`, parts, options);
  }

  /** The namespace's archive, as a response to read or to stream. */
  export(options?: CallOptions): Promise<Response> {
    return this.#transport.send("get", `${BASE}/export`, { path: this.#path() }, options);
  }

  /** How many records there are, and how current each plugin's tags are. */
  status(options?: CallOptions) {
    return this.#transport.json("get", `${BASE}/status`, { path: this.#path() }, options);
  }

  #post<Route extends Posted>(route: Route, body: Arguments<Route>, options?: CallOptions) {
    const path = `${BASE}/${route}` as const;
    return this.#transport.json("post", path, { path: this.#path(), body }, options);
  }

  #path(id = "") {
    return { namespace: this.namespace, id };
  }
}
