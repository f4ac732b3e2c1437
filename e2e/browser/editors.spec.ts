import { button, choose, expect, field, test } from "./support/fixtures";
import { inspect, inspectWithPhone } from "./support/inspect";
import { environment } from "./support/shop";

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("an editor gets its link command, and a preview for its own family", async ({ page, api, upstream }) => {
  const server = { transport: "http", url: upstream.url };
  await api.post(`${environment}/mcp-servers`, { ...server, name: "docs" });
  await api.post(`${environment}/mcp-servers`, { ...server, name: "review", agents: ["claude"] });
  await page.goto(environment);
  const run = page.getByRole("region", { name: "Run an agent" });
  await field(run, "Agent").click();
  await expect(page.getByRole("option", { name: "Editor" })).toHaveCount(0);
  await inspect(page, "run-choices");
  await page.getByRole("option", { name: "VS Code" }).click();

  await expect(run).toContainText("loadout link vscode --project shop --environment default");
  await expect(run).toContainText(".vscode/mcp.json");
  await expect(run.getByRole("status").filter({ hasText: "Ready" })).toContainText(
    "VS Code gets 1 MCP server, and goes without 1.",
  );
  await expect(run.getByRole("group", { name: "review" })).toBeVisible();
  await inspectWithPhone(page, "run-editor");

  await choose(field(run, "Agent"), "Claude Desktop");
  await expect(run).toContainText("loadout link claude-desktop");
  await expect(run).not.toContainText("commit");
  await choose(field(run, "Agent"), "Codex");
  await expect(run).toContainText("loadout exec --project shop --environment default -- codex");
});

test("nothing offers to exec an editor", async ({ page }) => {
  await page.goto(`${environment}/settings`);
  await choose(field(page, "Default agent"), "Editor");
  await button(page, "Save").first().click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("region", { name: "Run an agent" })).toContainText("loadout link cursor");

  await page.getByRole("link", { name: "Tasks" }).click();
  await page.getByRole("link", { name: "Launch a task" }).first().click();
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("Editor gets");
  await button(page, "Launch").click();
  await expect(page.getByRole("dialog")).toContainText("loadout link cursor --project shop --environment default");
  await inspect(page, "launched-editor");
});
