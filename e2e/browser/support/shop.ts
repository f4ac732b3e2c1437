import type { Page } from "@playwright/test";
import { connectAgent } from "./agent";
import type { Api, Schema } from "./api";
import { button, expect } from "./fixtures";
import type { Loadout } from "./loadout";

/** The project that most tests create. These are its addresses in the dashboard and in the API alike. */
export const project = "/projects/shop";
export const environment = `${project}/environments/default`;

export function launch(api: Api, request: Schema<"LaunchRequest"> = {}) {
  return api.post<Schema<"Task">>(`${project}/launch`, { agent: "claude", ...request });
}

/** The tools that the gateway gives an agent of a new task. */
export async function listedTools(api: Api, loadout: Loadout, ref = "tracker") {
  const client = await connectAgent(loadout, await launch(api), ref);
  const { tools } = await client.listTools().finally(() => client.close());
  return tools.map(({ name }) => name).sort();
}

export async function saveRules(page: Page) {
  await button(page, "Save tool rules").click();
  await expect(page.getByText("Saved. It applies")).toBeVisible();
}
