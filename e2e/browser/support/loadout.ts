import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";

const e2e = join(import.meta.dirname, "../..");
export const binary = join(e2e, "../bin/loadout");
export const memoryServer = join(e2e, "node_modules/@modelcontextprotocol/server-memory/dist/index.js");
export const admin = { email: "admin@example.com", password: "correct horse battery" };

export interface ServeOptions {
  args?: string[];
  /** Added to a clean environment. An empty LOADOUT_ADMIN_EMAIL leaves the installation without an admin. */
  env?: Record<string, string>;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Starts the real binary on a loopback port, with a scratch data folder. */
export async function startLoadout({ args = [], env }: ServeOptions) {
  if (!existsSync(binary)) throw new Error("There is no bin/loadout. Run make build first.");
  const folder = await mkdtemp(join(tmpdir(), "loadout-browser-"));
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const child = spawn(binary, ["serve", ...args], {
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      LOADOUT_LISTEN: address,
      LOADOUT_DATA_DIR: join(folder, "data"),
      LOADOUT_ADMIN_EMAIL: admin.email,
      LOADOUT_ADMIN_PASSWORD: admin.password,
      // The stdio servers that tests start are here.
      LOADOUT_WORKER_READ: e2e,
      ...env,
    },
  });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));

  async function stop() {
    child.kill();
    await closed;
    await rm(folder, { recursive: true, force: true });
  }

  const isReady = () =>
    fetch(`${url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );
  try {
    await expect.poll(isReady, { intervals: [25] }).toBe(true);
    // A demo serves while it fills itself.
    if (args.includes("--demo")) await expect.poll(() => output, { timeout: 60_000 }).toContain("The demo is ready");
  } catch (cause) {
    await stop();
    throw new Error(`loadout serve did not get ready:\n${output}`, { cause });
  }
  return { url, folder, output: () => output, stop };
}

export type Loadout = Awaited<ReturnType<typeof startLoadout>>;
