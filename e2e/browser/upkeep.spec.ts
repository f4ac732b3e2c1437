import type { Page } from "@playwright/test";
import type { Schema } from "./support/api";
import { button, choose, expect, field, test } from "./support/fixtures";

async function confirmDeletion(page: Page, opener: string, typed?: string) {
  const dialog = page.getByRole("dialog");
  await button(page, opener).click();
  if (typed) await field(dialog, `Type ${typed} to confirm`).fill(typed);
  await button(dialog, "Delete").click();
  await expect(dialog).toHaveCount(0);
}

test("a grant is edited, a password reset, and a role, team and user deleted", async ({
  page,
  api,
  browser,
  baseURL,
}) => {
  await api.post("/projects", { name: "shop" });
  await api.post("/roles", { name: "reader", permissions: ["projects:view"] });
  const { email } = await api.addUser("reader", { project: "shop" });
  await api.post("/teams", { name: "checkout", members: [email] });
  const dialog = page.getByRole("dialog");

  await page.goto("/access/roles");
  await button(page, "Delete reader").click();
  await expect(dialog.getByRole("alert")).toContainText("given by 1 grant");

  await page.goto("/access/users");
  await page.getByRole("link", { name: email }).click();
  await button(page, `Edit reader of ${email}`).click();
  await choose(field(dialog, "Role"), "developer");
  await choose(field(dialog, "Environment"), "default");
  await button(dialog, "Save").click();
  await expect(page.getByRole("row", { name: "developer" })).toContainText("shop / default");

  await button(page, "New link").click();
  await button(dialog, "Make link").click();
  const theirs = await browser.newPage({ baseURL });
  await theirs.goto(String(await dialog.locator("pre").textContent()));
  await button(dialog, "Done").click();
  await field(theirs, "Password").fill("another password for tests");
  await button(theirs, "Save and sign in").click();
  await expect(button(theirs, `Account: ${email}`)).toBeVisible();

  await page.reload();
  await confirmDeletion(page, "Delete user", email);
  await expect(page.locator("tbody tr")).toHaveText([/^admin@example.com/]);
  expect((await theirs.request.get("/api/v1/me")).status()).toBe(401);
  await theirs.close();

  await page.getByRole("link", { name: "Teams" }).click();
  await confirmDeletion(page, "Delete checkout");
  await expect(page.getByText("No teams yet")).toBeVisible();
  await page.getByRole("link", { name: "Roles" }).click();
  await confirmDeletion(page, "Delete reader");
  expect(await api.get("/roles?q=reader")).toHaveProperty("items", []);
});

test("a template is edited, and its package deleted", async ({ page, api }) => {
  const manifest =
    "name: review\nversion: 1.0.0\nmcps: [{id: docs, transport: http, url: 'https://old.example.com'}]\n";
  await api.post("/packages", { files: { "package.yaml": manifest } });
  const dialog = page.getByRole("dialog");

  await page.goto("/packages/review/mcps");
  await button(page, "Edit docs").click();
  await field(dialog, "URL").clear();
  await button(dialog, "Add header").click();
  await field(dialog, "Name").fill("X-Api-Key");
  await field(dialog, "Value").fill("typed-in");
  await expect(dialog.getByRole("group", { name: "header 1" }).getByRole("status")).toContainText("credential");
  await field(dialog, "Value").fill("env:DOCS_KEY");
  await field(dialog, "URL").fill("https://new.example.com");
  await button(dialog, "Apply").click();
  await expect(dialog).toHaveCount(0);
  await button(page, "Publish").click();
  await button(dialog, "Publish").click();
  await expect(page.getByText("Published review 1.0.1")).toBeVisible();
  const { templates } = await api.get<Schema<"PackageVersion">>("/packages/review/versions/1.0.1");
  expect(templates).toMatchObject([{ url: "https://new.example.com", headers: [{ value: "env:DOCS_KEY" }] }]);

  await page.getByRole("link", { name: "Versions" }).click();
  await confirmDeletion(page, "Delete package", "review");
  await expect(page.getByText("No packages yet")).toBeVisible();
});

test("a profile, a team and a role are edited, and a grant, a binding and a value taken back", async ({
  page,
  api,
  upstream,
}) => {
  await api.post("/projects", { name: "shop" });
  await api.post("/agent-profiles", { name: "reviewer", agent: "claude" });
  await api.post("/teams", { name: "checkout" });
  await api.post("/roles", { name: "reader", permissions: ["projects:view"] });
  await api.post("/grants", { team: "checkout", role: "reader", project: "shop" });
  await api.post("/projects/shop/mcp-servers", { name: "docs", url: upstream.url });
  await api.put("/projects/shop/bindings/docs", { target: { scope: "project", name: "docs" } });
  await api.post("/packages", { files: { "package.yaml": "name: review\nversion: 1.0.0\n" } });
  await api.put("/projects/shop/packages/review", { version: "1.0.0" });
  await api.put("/me/secrets/token", { value: "mine", destinations: [new URL(upstream.url).origin] });
  const dialog = page.getByRole("dialog");

  for (const [path, list, name] of [
    ["/profiles", "/agent-profiles", "reviewer"],
    ["/access/teams", "/teams", "checkout"],
    ["/access/roles", "/roles", "reader"],
  ] as const) {
    await page.goto(path);
    await button(page, `Edit ${name}`).click();
    await field(dialog, "Description").fill("Edited");
    await button(dialog, "Save").click();
    await expect(dialog).toHaveCount(0);
    expect(await api.get(`${list}/${name}`)).toHaveProperty("description", "Edited");
  }
  for (const [path, verb, name, list] of [
    ["/projects/shop/members", "Remove", "reader of checkout", "/grants?project=shop"],
    ["/projects/shop/mcps?ref=docs", "Remove", "binding", "/projects/shop/bindings"],
    ["/projects/shop/mcps/packages", "Detach", "review", "/projects/shop/packages"],
    ["/connections", "Delete", "token for all projects", "/me/secrets"],
  ] as const) {
    const count = async () => (await api.get<{ items: unknown[] }>(list)).items.length;
    const before = await count();
    await page.goto(path);
    await button(page, `${verb} ${name}`).click();
    await button(dialog, verb).click();
    await expect(button(page, `${verb} ${name}`)).toHaveCount(0);
    expect(await count()).toBe(before - 1);
  }
});
