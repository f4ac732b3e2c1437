import { connectAgent } from "./support/agent";
import { Api, type Schema } from "./support/api";
import { admin, button, choose, expect, field, inspect, inspectWithPhone, signIn, test } from "./support/fixtures";
import { environment, launch } from "./support/shop";

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("audit:view alone finds one server's changes, whose token and which task", async ({ page, api }) => {
  const url = "https://example.com/mcp";
  for (const home of ["", "/projects/shop", environment]) await api.post(`${home}/mcp-servers`, { name: "git", url });
  await api.put("/projects/shop/mcp-servers/git", { name: "github", url });
  await api.post("/projects/shop/mcp-servers", { name: "github-2", url });
  const bot = await api.post<Schema<"User">>("/users", { email: "bot@example.com", service: true });
  const token = await api.post<Schema<"Token">>(`/users/${bot.id}/tokens`, { name: "ci" });
  await api.delete(`/tokens/${token.id}`);
  await api.put(`${environment}/secrets/key`, { value: "first" });
  await api.put(`${environment}/secrets/key`, { value: "second" });
  const task = await launch(api, { label: "Fix the till" });
  await api.post(`/tasks/${task.id}/end`);
  await api.post("/roles", { name: "auditor", permissions: ["audit:view"] });
  await signIn(page, await api.addUser("auditor"));
  const rows = page.locator("tbody tr");
  const row = (text: string) => rows.filter({ hasText: text });

  await page.goto("/audit");
  await expect(row("revoked API token ci of bot@example.com")).toBeVisible();
  await expect(row("set a new value of secret key")).toBeVisible();
  await expect(row("ended task Fix the till of admin@example.com")).toBeVisible();
  await expect(page.getByRole("link", { name: "Fix the till" })).toHaveCount(0);

  await field(page, "Project").fill("shpo");
  await expect(page.getByText('there is no project "shpo"')).toBeVisible();
  await field(page, "Project").fill("shop");
  await expect(row("github-2")).toBeVisible();
  await field(page, "Exact target").fill("github");
  await expect(rows).toHaveText([/changed server github/]);
  await rows.locator("summary").click();
  await page.getByRole("link", { name: "Only this target" }).click();
  await expect(rows).toHaveText([/changed server github.*shop/s, /created server git.*shop/s]);
  await inspectWithPhone(page, "server-history");

  await field(page, "Until").fill("2020-01-01");
  await expect(page.getByText("No events match")).toBeVisible();
  await field(page, "Until").fill("2999-01-01");
  await expect(rows).toHaveCount(2);
});

test("a user's page has all that they hold, and leads to revoking their tasks", async ({
  page,
  api,
  playwright,
  loadout,
}) => {
  const bot = await api.post<Schema<"User">>("/users", { email: "bot@example.com", service: true });
  await api.post("/teams", { name: "robots", members: [bot.email] });
  await api.post("/grants", { team: "robots", role: "launcher", project: "shop" });
  const { token } = await api.post<Schema<"Token">>(`/users/${bot.id}/tokens`, { name: "ci" });
  const person = await api.addUser("developer", { project: "shop" });
  const extraHTTPHeaders = { Authorization: `Bearer ${token}` };
  const asBot = new Api(await playwright.request.newContext({ baseURL: loadout.url, extraHTTPHeaders }));
  await asBot.post("/projects/shop/launch", { agent: "claude", label: "for another", user: person.email });
  const unrelated = await launch(api);
  const dialog = page.getByRole("dialog");
  const grants = page.getByRole("table", { name: "grants" }).locator("tbody tr");

  await page.goto(`/access/users/${bot.id}`);
  await test.step("a new grant has no place until one is chosen", async () => {
    await button(page, "Add grant").click();
    await expect(field(dialog, "Project")).toHaveValue("");
    await button(dialog, "Add").click();
    await expect(field(dialog, "Project")).toHaveAccessibleDescription(/choose a project/);
    await choose(field(dialog, "Project"), "The whole installation");
    await button(dialog, "Add").click();
  });
  await expect(grants).toHaveText([/^bot@example.com.*viewerInstallation/, /^robots.*launchershop/]);
  await inspectWithPhone(page, "user-holdings");
  await button(page, "Disable").click();
  await expect(dialog).toContainText("It ends 1 API token. It revokes 1 task launched for others.");
  await button(dialog, "Cancel").click();

  await page.getByRole("link", { name: "1 task launched for others" }).click();
  await expect(page.locator("tbody tr")).toHaveText([/^for another.*Launched by bot@example.com/]);
  await button(page, "Revoke tasks").click();
  await expect(field(dialog, "User's email")).toHaveValue(bot.email);
  await button(dialog, "Revoke 1 task").click();
  await button(dialog, "Done").click();
  await expect(page.locator("tbody tr")).toHaveText([/^for another.*Revoked/]);
  expect(await api.get(`/tasks/${unrelated.id}`)).toMatchObject({ status: "active" });

  for (const list of ["/tasks", "/activity", "/activity/calls", "/access/grants"]) {
    await page.goto(`${list}?user=bto@example.com`);
    await expect(page.getByText('there is no user "bto@example.com"')).toBeVisible();
  }
});

test("a task shows its newest call first, its nodes, and a rotation and its lifetime in words", async ({
  page,
  api,
  upstream,
  loadout,
}) => {
  await api.put(`${environment}/secrets/key`, { value: "first" });
  await api.put(`${environment}/secrets/npm`, { value: "first", exposeAs: "NPM_TOKEN" });
  const headers = [{ name: "X-Key", secret: "key" }];
  await api.addTrustedServer("/projects/shop/mcp-servers", { name: "tracker", url: upstream.url, headers });
  const files = {
    "package.yaml": "name: review\nflows: [{id: pr, path: pr.yaml}]",
    "pr.yaml": "nodes: [{id: read, settings: {mcps: [tracker]}}, {id: think}]",
  };
  const { version } = await api.post<{ version: string }>("/packages", { files });
  await api.put("/projects/shop/packages/review", { version });
  const user = "alexandra.montgomery@engineering.international.example.com";
  await api.post("/users", { email: user });
  await api.post("/grants", { user, role: "developer", project: "shop" });
  const task = await launch(api, { flow: "review/pr", user });
  const agent = await connectAgent(loadout, task, "tracker");
  await Promise.all(Array.from({ length: 119 }, () => agent.callTool({ name: "search_issues" })));
  await agent.callTool({ name: "create_issue" });
  await agent.close();
  const rows = page.locator("tbody tr");

  await page.goto(`/tasks/${task.id}`);
  await expect(rows).toHaveText(["readtrackerkey", "thinkNoneNone"]);
  await expect(page.getByText("Every node also gets the secrets NPM_TOKEN.")).toBeVisible();
  const mostLinesOfAPart = await page.getByText(user).evaluate((cell) => {
    const parts = [...cell.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
    const range = document.createRange();
    return Math.max(...parts.map((part) => range.selectNode(part) ?? range.getClientRects().length));
  });
  expect(mostLinesOfAPart).toBe(1);
  await inspectWithPhone(page, "task-nodes");

  await page.getByRole("link", { name: "Tool calls" }).click();
  await expect(rows.first()).toContainText("create_issue");
  for (const shown of [100, 120]) {
    await button(page, "Show more").click();
    await expect(rows).toHaveCount(shown);
  }
  await field(page, "Tool").fill("create_issue");
  await expect(rows).toHaveCount(1);

  for (const name of ["key", "npm"]) await api.put(`${environment}/secrets/${name}`, { value: "second" });
  await page.getByRole("link", { name: "Changes since launch" }).click();
  await expect(page.getByRole("region", { name: "tracker" })).toContainText(
    "This task has key (version 1). A new task would get key (version 2).",
  );
  await expect(page.locator("main")).not.toContainText("versionId");
  await inspect(page, "task-rotation");

  const dialog = page.getByRole("dialog");
  await button(page, "Extend").click();
  await field(dialog, "From now, keep it for").fill("400");
  await button(dialog, "Extend").click();
  await expect(dialog.getByRole("alert").last()).toContainText("365 days");
  await expect(dialog).not.toContainText("ttlSeconds");
});

test("signing out works when the sign-in has expired", async ({ page }) => {
  const expired = page.getByRole("dialog", { name: "Your sign-in has expired" });
  await page.goto("/access/roles");
  await page.getByRole("button", { name: /^Account/ }).click();
  await expect(page.getByRole("row", { name: /^developer/ })).toBeVisible();
  await page.waitForLoadState("networkidle");
  await page.context().clearCookies();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await expect(expired).toHaveCount(0);

  await signIn(page, admin);
  await page.goto("/access/roles");
  await expect(page.getByRole("row", { name: /^developer/ })).toBeVisible();
  await page.context().clearCookies();
  await field(page, "Search roles").fill("viewer");
  await button(expired, "Sign out").click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
});
