import type { Page } from "@playwright/test";
import { Api, type Schema } from "./support/api";
import { admin, button, choose, expect, field, goAhead, inspect, signIn, test } from "./support/fixtures";
import { environment } from "./support/shop";

const [here, there] = ["https://here.example.com", "https://there.example.com"];
const headers = [{ name: "X-Key", value: "none" }];

const question = (page: Page) => page.getByRole("dialog", { name: "Before you save" });
const offer = (page: Page) => page.getByRole("dialog", { name: "Saved. Revoke running tasks?" });
const destinations = async (api: Api) => (await api.get<Schema<"Secret">>(`${environment}/secrets/token`)).destinations;
const launch = (api: Api, project = "shop") => api.post(`/projects/${project}/launch`, { agent: "claude" });
const activeTasks = async (api: Api) => (await api.get<Schema<"TaskPage">>("/tasks?status=active")).items;

test.beforeEach(async ({ api }) => {
  await api.addTrustedServer("/mcp-servers", { name: "docs", url: here, headers });
  await api.post("/projects", { name: "shop" });
  await api.put(environment, { name: "default", required: ["docs"] });
});

test("a binding's new target gets its secret only once that has been shown", async ({ page, api }) => {
  await api.addTrustedServer("/mcp-servers", { name: "mirror", url: there, headers });
  await api.put(`${environment}/secrets/token`, { value: "shared" });
  const overlay = { headers: [{ name: "X-Key", secret: "token" }] };
  await api.put("/projects/shop/bindings/docs", { target: { scope: "platform", name: "docs" }, overlay });

  await page.goto("/projects/shop/mcps?ref=docs");
  await choose(field(page, "Target"), /mirror/);
  await expect(page.getByText(`this save lets token be sent to ${there}`)).toBeVisible();
  await button(page, "Save binding").click();
  await expect(question(page)).toContainText(`The secret token of shop/default will be sent to ${there}.`);
  await inspect(page, "effects-send");
  await button(page, "Go back").click();
  await expect(page.getByText("Nothing was saved.")).toBeVisible();
  await expect(field(page, "Target")).toHaveValue(/mirror/);
  expect(await destinations(api)).toEqual([here]);

  // The target moves while the question is open, so the answer no longer counts.
  await button(page, "Save binding").click();
  await expect(question(page)).toContainText(there);
  await api.put("/mcp-servers/mirror?trust=true", { name: "mirror", url: "https://elsewhere.example.com", headers });
  await button(page, "Go ahead").click();
  await expect(question(page)).toContainText("https://elsewhere.example.com");
  expect(await destinations(api)).toEqual([here]);
  await button(page, "Go ahead").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await destinations(api)).toEqual(["https://elsewhere.example.com", here]);
});

test("a new secret that a row already names is not sent there unasked", async ({ page, api }) => {
  await api.post("/projects/shop/mcp-servers", {
    name: "x",
    url: there,
    headers: [{ name: "X-Key", secret: "token" }],
  });
  await page.goto(`${environment}/secrets`);
  await button(page, "Add secret").first().click();
  await field(page, "Name").fill("token");
  await page.getByRole("textbox", { name: "Value" }).fill("shared");
  await button(page, "Save").click();
  await goAhead(page, there);
  await expect(page.getByRole("row", { name: "token" })).toContainText(there);
});

test("withdrawing trust says what it breaks, and offers the revocation", async ({ page, api }) => {
  await api.post("/projects/shop/environments", { name: "staging", required: ["docs"] });
  await launch(api);
  await launch(api);
  await page.goto("/mcps/docs");
  await button(page, "Withdraw trust").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Launches will be refused in 2 environments");
  await expect(dialog).toContainText("shop/default, shop/staging");
  await expect(dialog).toContainText("2 running tasks in shop/default still have the server docs.");
  await inspect(page, "effects-distrust");
  await button(dialog, "Withdraw trust").click();

  await expect(offer(page)).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(1);
  await expect(button(offer(page), "Done")).toBeFocused();
  await inspect(page, "effects-offer");
  await button(offer(page), "Revoke tasks").click();
  await button(page, "Revoke 2 tasks").click();
  await button(page.getByRole("dialog", { name: "Revoke tasks" }), "Done").click();
  await expect(offer(page)).toContainText("The tasks that had docs are revoked.");
  await button(offer(page), "Done").click();
  expect(await activeTasks(api)).toEqual([]);
});

test("an edit out of trust asks first, unless it is saved and trusted", async ({ page, api }) => {
  await page.goto("/mcps/docs");
  await button(page, "Edit").click();
  await field(page, "URL").fill(there);
  await button(page, "Save").click();
  await expect(question(page)).toContainText("Every launch needs docs. This definition of the platform server docs is");
  await inspect(page, "effects-edit");
  await page.keyboard.press("Escape");
  await expect(field(page, "URL")).toHaveValue(there);
  await button(page, "Save and trust").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await api.get("/mcp-servers/docs")).toMatchObject({ url: there, trusted: true });
});

test("a secret's removal offers to revoke the tasks that have it", async ({ page, api }) => {
  await api.put(`${environment}/secrets/token`, { value: "shared", exposeAs: "TOKEN" });
  await launch(api);
  await page.goto(`${environment}/secrets`);
  await button(page, "Delete token").click();
  await expect(page.getByRole("dialog")).toContainText("still has the secret token");
  await button(page, "Delete").click();
  await button(offer(page), "Revoke tasks").click();
  await expect(field(page, "Secret name")).toHaveValue("token");
  await button(page, "Revoke 1 task").click();
  await expect.poll(() => activeTasks(api)).toEqual([]);
});

test("a personal value's removal offers to revoke only its owner's tasks that have it", async ({ page, api }) => {
  const keyed = { name: "keyed", url: there, headers: [{ name: "X-Key", secret: "token" }] };
  await api.post("/projects/shop/launch", { agent: "claude", label: "without it" });
  await api.put(`${environment}/secrets/token`, {});
  await api.addTrustedServer(`${environment}/mcp-servers`, keyed);
  await signIn(page, await api.addUser("developer", { project: "shop" }));
  for (const [label, user] of Object.entries({ mine: api, theirs: new Api(page.request) })) {
    await user.put("/me/secrets/token", { value: label, destinations: [there] });
    await user.post("/projects/shop/launch", { agent: "claude", label });
  }
  await signIn(page, admin);
  await page.goto("/connections");
  await button(page, "Delete token for all projects").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await button(offer(page), "Revoke tasks").click();
  await expect(field(page, "Secret name")).toHaveValue("token");
  await button(page, "Revoke 1 task").click();
  await expect.poll(() => activeTasks(api)).toMatchObject([{ label: "theirs" }, { label: "without it" }]);
});

test("someone who only manages the catalog learns of no project that they cannot see", async ({ page, api }) => {
  await api.post("/projects", { name: "hidden" });
  await api.put("/projects/hidden/environments/default", { name: "default", required: ["docs"] });
  await launch(api, "hidden");
  await launch(api);
  await api.post("/roles", { name: "curator", permissions: ["catalog:manage"] });
  const curator = await api.addUser("curator");
  await api.post("/grants", { user: curator.email, role: "viewer", project: "shop" });
  await signIn(page, curator);
  await page.setViewportSize({ width: 390, height: 760 });

  await page.goto("/mcps/docs");
  const dialog = page.getByRole("dialog");
  await button(page, "Disable").click();
  await expect(dialog).toContainText("Launches will be refused in 1 environment");
  await button(dialog, "Cancel").click();
  await button(page, "Remove").click();
  await expect(dialog).toContainText("It may also affect projects that you cannot see.");
  await expect(dialog).not.toContainText("hidden");
  await inspect(page, "effects-curator");
  await button(dialog, "Remove").click();
  await expect(page).toHaveURL(/\/mcps$/);
  await expect(offer(page)).toContainText("Someone with tasks:revoke_any there can revoke them.");
  await expect(button(page, "Revoke tasks")).toHaveCount(0);
});
