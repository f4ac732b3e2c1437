import { connectAgent } from "./support/agent";
import { button, choose, expect, field, inspect, test } from "./support/fixtures";
import { inspectWithPhone } from "./support/inspect";
import { launch } from "./support/shop";

test("a required server that fails marks its task, and warns in the ledger and the preview until it is mended", async ({
  page,
  api,
  upstream,
  loadout,
}) => {
  await api.post("/projects", { name: "shop" });
  await api.put("/projects/shop/environments/default", {
    name: "default",
    required: ["github"],
    additional: ["docs", "wiki"],
  });
  upstream.authorization = "valid";
  const keyed = (name: string, value: string) => ({
    name,
    url: upstream.url,
    headers: [{ name: "Authorization", value }],
  });
  await api.post("/projects/shop/mcp-servers", keyed("github", "expired"));
  await api.post("/projects/shop/mcp-servers", keyed("docs", "valid"));
  await api.post("/projects/shop/mcp-servers", { name: "wiki", url: upstream.url });
  const task = await launch(api, { label: "Fix the checkout" });
  await expect(connectAgent(loadout, task, "github")).rejects.toThrow();
  await (await connectAgent(loadout, task, "docs")).close();

  await page.goto(`/tasks/${task.id}`);
  await expect(page.getByRole("button", { name: /^docs .*Connected/ })).toBeVisible({ timeout: 15_000 });
  await expect(page.getByRole("button", { name: /^github .*Failed/ })).toBeVisible();
  await expect(page.getByRole("button", { name: /^wiki .*Unused/ })).toBeVisible();
  await expect(page.getByText("The required server github failed")).toBeVisible();
  await inspectWithPhone(page, "task-failed-server");

  await page.goto("/tasks");
  await expect(page.getByRole("row", { name: /Fix the checkout/ })).toContainText("github failed");
  await inspectWithPhone(page, "tasks-failed-server");

  await page.getByRole("link", { name: "Launch a task" }).click();
  await choose(field(page, "Agent"), "Codex");
  await expect(page.getByText("github is failing")).toBeVisible();
  await expect(button(page, "Launch")).toBeEnabled();
  await inspect(page, "launch-failing");

  await page.goto("/projects/shop/mcps");
  const row = page.getByRole("row", { name: /^github/ });
  await expect(row).toContainText("Failed in a task");
  await inspectWithPhone(page, "ledger-failing");
  await page.goto("/projects/shop/mcps?ref=github");
  await expect(page.getByRole("dialog")).toContainText("github is failing");
  await inspect(page, "ref-failing");

  await api.put("/projects/shop/mcp-servers/github", keyed("github", "valid"));
  await page.goto("/projects/shop/mcps");
  await expect(row).toContainText("Ready");
  await expect(row).not.toContainText("Failing");
});
