import type { Schema } from "./support/api";
import { button, choose, expect, field, inspect, signIn, test } from "./support/fixtures";
import { environment, launch } from "./support/shop";

test("a refused launch leads to its remedy, and the task shows its calls and what has changed", async ({
  page,
  api,
  upstream,
  playwright,
  loadout,
}) => {
  await api.post("/projects", { name: "shop" });
  const github = { name: "github", url: upstream.url, tools: [{ name: "search_issues" }] };
  await api.post("/projects/shop/mcp-servers", { ...github, headers: [{ name: "X-Key", secret: "github_token" }] });
  await api.addTrustedServer("/mcp-servers", { name: "wiki", transport: "sse", url: upstream.url });
  const dialog = page.getByRole("dialog");

  await page.goto("/tasks");
  await expect(page.getByText("No tasks yet")).toBeVisible();
  await page.getByRole("link", { name: "Launch a task" }).click();
  await choose(field(page, "Agent"), "Codex");
  await field(page, "Required MCPs").pressSequentially("github ");
  await field(page, "Additional MCPs").pressSequentially("wiki ");
  await field(page, "Label").fill("Fix the checkout");
  await expect(page.getByText("This launch would be refused")).toBeVisible();
  await expect(page.getByRole("region", { name: "Withheld" })).toContainText("sse");
  await expect(button(page, "Launch")).toBeDisabled();
  await inspect(page, "launch-refused");

  await page.getByRole("link", { name: "Add the secret" }).click();
  await expect(page).toHaveURL(`${environment}/secrets?add=github_token`);
  await expect(field(dialog, "Name")).toHaveValue("github_token");
  await api.put(`${environment}/secrets/github_token`, { value: "first" });
  await page.goBack();
  await expect(field(page, "Label")).toHaveValue("Fix the checkout");
  await expect(page.getByText("Ready to launch")).toBeVisible();
  await button(page, "Launch").click();
  const token = String(await dialog.locator("pre").first().textContent());
  await page.keyboard.press("Escape");
  await expect(dialog).toContainText(`LOADOUT_TASK_TOKEN=${token} \\\nloadout exec -- codex`);
  await button(dialog, "Open the task").click();
  await page.getByRole("button", { name: "github from project server github" }).click();
  await expect(page.getByText("github_token (version 1)")).toBeVisible();
  await expect(page.getByText(token)).toHaveCount(0);
  await inspect(page, "task-snapshot");

  const id = new URL(page.url()).pathname.split("/").at(-1);
  const extraHTTPHeaders = { Authorization: `Bearer ${token}`, Accept: "application/json, text/event-stream" };
  const agent = await playwright.request.newContext({ baseURL: loadout.url, extraHTTPHeaders });
  const call = (name: string) =>
    agent.post(`/mcp/${id}/github`, { data: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name } } });
  await page.getByRole("link", { name: "Tool calls" }).click();
  await expect(page.getByText("No tool calls yet")).toBeVisible();
  await call("search_issues");
  await call("<b>delete</b>");
  await expect(page.locator("tbody tr")).toHaveText([/github \/ <b>delete<\/b>Refused/, /github \/ search_issuesOK/]);
  await inspect(page, "task-calls");

  await api.put(`${environment}/secrets/github_token`, { value: "second" });
  await page.getByRole("link", { name: "Changes since launch" }).click();
  await expect(page.getByRole("region", { name: "github" })).toContainText("Changed");

  await button(page, "Extend").click();
  await field(dialog, "From now, keep it for").fill("2");
  await button(dialog, "Extend").click();
  await expect(dialog).toContainText("already lasts longer");
  await field(dialog, "From now, keep it for").fill("90");
  await button(dialog, "Extend").click();
  await expect(dialog).toHaveCount(0);
  const { expiresAt } = await api.get<Schema<"Task">>(`/tasks/${id}`);
  expect((Date.parse(expiresAt) - Date.now()) / 86_400_000).toBeCloseTo(90, 1);
  await button(page, "Revoke").click();
  await button(dialog, "Revoke task").click();
  await expect(page.getByText("Revoked", { exact: true })).toBeVisible();
  expect((await call("search_issues")).status()).toBe(401);
});

test("a revocation previews what it will end, and who held the secret", async ({ page, api, upstream }) => {
  await api.post("/projects", { name: "shop" });
  await api.put(`${environment}/secrets/key`, { value: "first" });
  for (const delivery of ["gateway", "direct"]) {
    await api.post("/projects/shop/mcp-servers", {
      name: delivery,
      delivery,
      url: upstream.url,
      headers: [{ name: "X-Key", secret: "key" }],
    });
  }
  await launch(api, { label: "holder", required: ["direct"] });
  await launch(api, { label: "proxied", required: ["gateway"] });
  await api.put(`${environment}/secrets/key`, { value: "second" });
  const fresh = await launch(api, { label: "fresh", required: ["gateway"] });
  const dialog = page.getByRole("dialog");
  const rows = page.getByRole("table", { name: "tasks", exact: true }).locator("tbody tr");

  await page.goto("/tasks?server=direct");
  await expect(rows).toHaveText([/^holder/]);
  await field(page, "Server").clear();
  await expect(rows).toHaveCount(3);
  await button(page, "Revoke tasks").click();
  await dialog.getByText("Secret", { exact: true }).click();
  await field(dialog, "Secret name").fill("key");
  await expect(button(dialog, "Revoke 3 tasks")).toBeEnabled();
  await dialog.getByLabel("Spare the tasks").check();
  await expect(dialog.locator("tbody tr")).toHaveText([/^holder.*key$/, /^proxied.*Nothing$/]);
  await expect(dialog).toContainText("1 task held key directly");
  await inspect(page, "revocation");
  expect(await api.get("/tasks?status=active")).toHaveProperty("items.length", 3);
  await button(dialog, "Revoke 2 tasks").click();
  await button(dialog, "Done").click();
  await choose(field(page, "Status"), "Active");
  await expect(rows).toHaveText([/^fresh/]);

  await api.post("/roles", { name: "watcher", permissions: ["projects:view", "tasks:view_any"] });
  const watcher = await api.addUser("watcher", { project: "shop" });
  await page.getByRole("link", { name: "fresh" }).click();
  await button(page, "End").click();
  await button(dialog, "End task").click();
  await expect(button(page, "End")).toHaveCount(0);
  expect(await api.get(`/tasks/${fresh.id}`)).toMatchObject({ status: "ended" });

  await signIn(page, watcher);
  await page.goto(`/tasks/${(await launch(api, { label: "someone else's", required: ["gateway"] })).id}`);
  await expect(button(page, "Revoke")).toBeDisabled();
  await button(page, "Revoke").focus();
  await expect(page.getByRole("tooltip")).toContainText("tasks:revoke_any");
});

test("a lapsed task says why, and can still be revoked", async ({ page, api }) => {
  await api.post("/projects", { name: "shop" });
  await api.post("/projects/shop/launch", { agent: "claude", label: "Closed laptop", leaseSeconds: 1 });
  await expect(async () => {
    await page.goto("/tasks?status=lapsed");
    await expect(page.getByRole("row", { name: /Closed laptop.*Lapsed/ })).toBeVisible({ timeout: 1000 });
  }).toPass();
  await page.getByRole("link", { name: "Closed laptop" }).click();
  await expect(page.getByText("Its token opens nothing")).toBeVisible();
  await expect(page.getByText("Lease lapsed", { exact: true })).toBeVisible();
  await expect(button(page, "Revoke")).toBeVisible();
  await inspect(page, "task-lapsed");
});

test("a leaked secret leads to every task that had it, and to revoking those that still run", async ({ page, api }) => {
  await api.post("/projects", { name: "shop" });
  await launch(api, { label: "before the secret" });
  await api.put(`${environment}/secrets/npm`, { value: "leaked-value", exposeAs: "NPM_TOKEN" });
  await api.post(`/tasks/${(await launch(api, { label: "finished" })).id}/end`);
  await launch(api, { label: "running" });

  await page.goto(`${environment}/secrets`);
  await page.getByRole("link", { name: "Tasks that had it" }).click();
  await expect(page.getByRole("table", { name: "tasks" }).locator("tbody tr")).toHaveText([/^running/, /^finished/]);
  await button(page, "Revoke tasks").click();
  await button(page.getByRole("dialog"), "Revoke 1 task").click();
  await expect(page.getByRole("dialog")).toContainText("Revoked 1 task");
  expect(await api.get("/tasks?status=active")).toMatchObject({ items: [{ label: "before the secret" }] });
});

test("a secret's new value offers to revoke the tasks that have the old one, and spares the others", async ({
  page,
  api,
}) => {
  await api.post("/projects", { name: "shop" });
  await api.put(`${environment}/secrets/npm`, { value: "leaked-value", exposeAs: "NPM_TOKEN" });
  await launch(api, { label: "old" });
  await page.goto(`${environment}/secrets`);
  await button(page, "Edit npm").click();
  await field(page, "New value").fill("another-value");
  await button(page, "Save").click();

  const offer = page.getByRole("dialog", { name: "Saved. Revoke running tasks?" });
  await expect(offer).toBeVisible();
  await launch(api, { label: "new" });
  await button(offer, "Revoke tasks").click();
  await button(page, "Revoke 1 task").click();
  await expect(page.getByText("Revoked 1 task")).toBeVisible();
  expect(await api.get("/tasks?status=active")).toMatchObject({ items: [{ label: "new" }] });
});
