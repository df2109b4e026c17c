/** A real `tagwell serve` on a free port of loopback, over a store in a temporary folder. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

const PYTHON = process.env.PYTHON ?? "python";

/** A folder that is removed when the file's tests have ended. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "tagwell-"));
  after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The address of a new server, and an admin's token. It stops when the file's tests have ended. */
export async function startServer(...options: string[]) {
  const store = ["--store", join(temporaryFolder(), "memory.db"), "--profile", "agent", "--json"];
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(TAGWELL|OTEL)_/.test(name)),
  );
  const create = ["-m", "tagwell", "tokens", "create", "admin", "--admin", ...store];
  const { token } = JSON.parse(execFileSync(PYTHON, create, { env, encoding: "utf8" }));
  const serve = ["-m", "tagwell", "serve", "--port", "0", ...store, ...options];
  const server = spawn(PYTHON, serve, { env, stdio: ["ignore", "pipe", "inherit"] });
  after(() => server.kill());
  const [announcement] = await once(createInterface(server.stdout), "line");
  const { url } = JSON.parse(announcement);
  await fetch(`${url}/healthz`);
  return { url: url as string, token: token as string };
}
