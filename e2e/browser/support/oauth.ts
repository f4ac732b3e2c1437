import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";
import { test as base, button, expect } from "./fixtures";

/** The URLs that oauth-provider.mjs prints. */
type Protected = Record<"issuer" | "mcp" | "stats" | "grants", string>;

interface Fixtures {
  /** With it, the provider has this one client, which gets no refresh token, and registers no other. */
  onlyClient?: { client_id: string; client_secret: string };
  /** An MCP server with the tool whoami, behind a real oidc-provider. */
  oauth: Protected;
}

export const test = base.extend<Fixtures>({
  onlyClient: [undefined, { option: true }],
  oauth: async ({ onlyClient, loadout }, use) => {
    const client = onlyClient && { ...onlyClient, redirect_uris: [`${loadout.url}/api/v1/oauth/callback`] };
    const child = spawn(process.execPath, [join(import.meta.dirname, "../../oauth-provider.mjs")], {
      env: { ONLY_CLIENT: JSON.stringify(client) },
      stdio: ["ignore", "pipe", "ignore"],
    });
    const closed = once(child, "close");
    const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    if (!line) throw new Error("oauth-provider.mjs did not start. Run it by hand to see why.");
    await use(JSON.parse(line));
    child.kill();
    await closed;
  },
});

/** Signs in at the provider, unless the browser still is, and consents. It ends on Loadout's page of the outcome. */
export async function approve(page: Page, account = "sam") {
  const login = page.getByPlaceholder("Enter any login");
  await expect(login.or(button(page, "Continue"))).toBeVisible();
  if (await login.isVisible()) {
    await login.fill(account);
    await page.getByPlaceholder("and password").fill("any");
    await button(page, "Sign-in").click();
  }
  await button(page, "Continue").click();
  await expect(page).toHaveURL(/\/connected\//);
}

export async function statsOf({ stats }: Protected): Promise<{ signIns: number; revocations: number }> {
  return (await fetch(stats)).json();
}
