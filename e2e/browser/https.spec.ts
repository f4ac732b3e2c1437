import { connectAgent } from "./support/agent";
import { makeCertificate } from "./support/certificate";
import { test as base, button, expect, field } from "./support/fixtures";
import { environment, launch } from "./support/shop";
import { startUpstream, type Upstream } from "./support/upstream";

const test = base.extend<{ secure: { upstream: Upstream; ca: string } }>({
  secure: async ({ loadout }, use) => {
    const { cert, key } = await makeCertificate(loadout.folder, "server");
    const upstream = await startUpstream({ cert, key });
    await use({ upstream, ca: cert });
    await upstream.stop();
  },
});

test("an https server is refused until its CA is given, and then answers through the gateway", async ({
  page,
  api,
  loadout,
  secure: { upstream, ca },
}) => {
  await api.post("/projects", { name: "shop" });
  const dialog = page.getByRole("dialog");
  async function search() {
    const task = await launch(api);
    const agent = await connectAgent(loadout, task, "tracker");
    const result = await agent.callTool({ name: "search_issues" });
    await agent.close();
    return { task, result };
  }

  await page.goto(environment);
  await button(page, "Add MCP server").click();
  await field(dialog, "Server Name").fill("tracker");
  await field(dialog, "URL").fill(upstream.url);
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  await page.goto(`${environment}/servers/tracker`);
  await button(page, "Test connection").click();
  await expect(page.getByRole("region", { name: "Connection test" })).toContainText("certificate");
  await expect(search()).rejects.toThrow(/certificate|TLS/i);
  expect(upstream.lastTarget).toBe("");

  await button(page, "Edit").click();
  await dialog.getByText(/^More:/).click();
  await field(dialog, "Private CA").fill(ca);
  await button(dialog, "Save and trust").click();
  await expect(dialog).toHaveCount(0);
  await button(page, "Test connection").click();
  await expect(page.getByText(/Connected in/)).toBeVisible();

  const { task, result } = await search();
  expect(result.content).toEqual([{ type: "text", text: "done" }]);
  await page.goto(`/tasks/${task.id}/calls`);
  await expect(page.locator("tbody tr")).toHaveText([/tracker \/ search_issuesOK/]);
});
