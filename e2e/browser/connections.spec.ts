import { Api, type Schema } from "./support/api";
import { admin, button, choose, expect, field, inspect, signIn } from "./support/fixtures";
import { approve, statsOf, test } from "./support/oauth";

const overview = "/projects/shop/environments/default";
const servers = `${overview}/mcp-servers`;
const back = { name: "Back to where you were" };

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("a developer connects from what waits, mends a running task, and disconnects", async ({ page, api, oauth }) => {
  await api.post(servers, { name: "profile", url: oauth.mcp, oauth: {} });
  await signIn(page, await api.addUser("developer", { project: "shop", environment: "default" }));
  await page.goto("/");
  await page.getByRole("button", { name: "Something waits for you" }).click();
  await page.getByRole("menuitem", { name: "My connections" }).click();
  const waiting = page.getByRole("region", { name: "Waiting for you" });
  await expect(waiting).toContainText("shop / default");
  await inspect(page, "connections-waiting");
  await button(waiting, "Connect").click();
  await approve(page);
  await expect(page.getByRole("region", { name: "Tools" })).toContainText("whoami");
  await page.getByRole("link", back).click();
  await expect(waiting).toContainText("Nothing waits for you");

  const developer = new Api(page.request);
  const task = await developer.post<Schema<"Task">>("/projects/shop/launch", { agent: "claude" });
  await fetch(oauth.grants, { method: "DELETE" });
  expect(await developer.post("/projects/shop/refs/profile/test")).toMatchObject({ code: "sign_in_required" });
  await page.reload();
  const connections = page.getByRole("region", { name: "Connections" });
  await expect(connections).toContainText("Expired");
  await inspect(page, "connections-expired");

  await page.goto(`/tasks/${task.id}`);
  const stalled = page.getByRole("region", { name: "Waiting for a sign-in" });
  await expect(stalled).toBeVisible();
  await inspect(page, "task-waiting");
  await button(stalled, "Connect").click();
  await approve(page);
  await page.getByRole("link", back).click();
  await expect(page.getByRole("region", { name: "MCP servers" })).toBeVisible();
  await expect(stalled).toBeHidden();

  await page.goto("/connections");
  await button(connections, "Disconnect").click();
  await expect(page.getByRole("dialog")).toContainText("Your running tasks, in every project, are cut off");
  await button(page.getByRole("dialog"), "Disconnect").click();
  await expect(button(waiting, "Connect")).toBeVisible();
  expect((await statsOf(oauth)).revocations).toBeGreaterThan(0);
});

test("a shared account is connected by those who manage secrets, and shows who did", async ({ page, api, oauth }) => {
  await api.post(servers, { name: "profile", url: oauth.mcp, oauth: { account: "shared" } });
  const developer = await api.addUser("developer", { project: "shop" });
  await signIn(page, developer);
  await page.goto("/tasks/new?project=shop");
  await button(page.getByRole("region", { name: "Preview" }), "Connect").hover();
  await expect(page.getByRole("tooltip")).toContainText("environments:secrets");

  await signIn(page, admin);
  await page.reload();
  await field(page, "Label").fill("Kept meanwhile");
  await button(page.getByRole("region", { name: "Preview" }), "Connect").click();
  await approve(page);
  await page.getByRole("link", back).click();
  await expect(field(page, "Label")).toHaveValue("Kept meanwhile");
  await expect(page.getByText("Claude gets 1 MCP server.")).toBeVisible();

  await signIn(page, developer);
  await page.goto("/projects/shop/mcps?ref=profile");
  const account = page.getByRole("region", { name: "OAuth connection" });
  await expect(account).toContainText(`For shop / default, by ${admin.email}`);
  await expect(button(account, "Disconnect")).toBeDisabled();
});

test("personal values and allowed projects are looked after in one place", async ({ page, api, upstream }) => {
  const origin = new URL(upstream.url).origin;
  upstream.authorization = "Bearer mine";
  await api.put(`${overview}/secrets/token`, {});
  const headers = [{ name: "Authorization", prefix: "Bearer ", secret: "token" }];
  await api.post(servers, { name: "tracker", url: upstream.url, headers });
  const account = await api.addUser("developer", { project: "shop" });
  await signIn(page, account);
  const developer = new Api(page.request);
  const dialog = page.getByRole("dialog");

  await page.goto("/connections");
  await page.getByRole("link", { name: "Set my value" }).click();
  await field(dialog, "Value").fill("mine");
  await dialog.getByLabel("For all projects").check();
  await inspect(page, "value-everywhere");
  await button(dialog, "Save").click();
  await expect(page.getByText("Mine, for all projects")).toBeVisible();
  expect(await developer.post("/projects/shop/refs/tracker/test")).toMatchObject({ ok: true });

  await page.goto("/connections");
  const values = page.getByRole("region", { name: "Personal values" });
  await expect(values).toContainText(origin);
  await button(values, "Add a value").click();
  await field(dialog, "Secret").fill("token");
  await field(dialog, "Value").fill("another");
  await field(dialog, "Destinations").fill(origin);
  await button(dialog, "Save").click();
  await expect(dialog).toContainText("you have that value already");
  await choose(field(dialog, "Project"), "shop");
  await choose(field(dialog, "Environment"), "default");
  await inspect(page, "value-add");
  await button(dialog, "Save").click();
  await expect(values).toContainText("For shop / default");
  expect(await developer.post("/projects/shop/refs/tracker/test")).toMatchObject({ code: "unauthorized" });

  await button(page, "Allow a project").click();
  await choose(field(dialog, "Project"), "shop");
  await button(dialog, "Allow").click();
  await expect(button(page, "Stop allowing")).toBeVisible();
  await inspect(page, "connections-values");
  await button(page, "Stop allowing").click();
  await button(dialog, "Stop allowing").click();
  await expect(page.getByText("You have allowed no project")).toBeVisible();

  await button(values, "Delete token for shop / default").click();
  await button(dialog, "Delete").click();
  await button(values, "Edit token for all projects").click();
  await field(dialog, "New value").fill("two\nlines");
  await button(dialog, "Save").click();
  await button(page.getByRole("dialog", { name: "Before you save" }), "Go back").click();
  await field(dialog, "New value").fill("renewed");
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  await developer.post("/projects/shop/refs/tracker/test");
  expect(upstream.lastHeaders.authorization).toBe("Bearer renewed");

  await signIn(page, admin);
  await page.goto(`${overview}/secrets`);
  await button(page, "Who has their own token").click();
  await expect(dialog.getByRole("row", { name: account.email })).toContainText("All projects");
});

test("My connections opens for a user with no role", async ({ page, api }) => {
  const account = { email: "new@example.com", password: "a password for tests" };
  await api.post("/users", account);
  await signIn(page, account);
  await page.goto("/connections");
  await expect(page.getByText(/^(Nothing waits|You have)/)).toHaveCount(4);
});
