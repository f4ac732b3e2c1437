import type { Locator, Page } from "@playwright/test";
import { isRead } from "../../frontend/src/api/reads";
import type { Api, Schema } from "./support/api";
import { button, choose, expect, field, goAhead, inspect, test } from "./support/fixtures";
import { environment, launch } from "./support/shop";

const attach = "profile-attachment.create";

test.beforeEach(async ({ api, upstream }) => {
  await api.post("/projects", { name: "shop" });
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
  for (const name of ["first", "second"]) await api.post("/agent-profiles", { name, agent: "claude" });
});

/** The actions in the audit log, oldest first. */
async function actions(api: Api): Promise<string[]> {
  const { items } = await api.get<{ items: Schema<"AuditEvent">[] }>("/audit-events");
  return items.map(({ action }) => action).reverse();
}

/** A double click so slow that the first click has had its whole effect, and the second meets whatever is there now. */
async function doubleClick(target: Locator, effect: () => Promise<void>) {
  await target.click();
  await effect();
  await target.page().mouse.down({ clickCount: 2 });
  await target.page().mouse.up({ clickCount: 2 });
}

test("the second click of a double click does nothing, whatever the first has put under it", async ({ page, api }) => {
  const dialog = page.getByRole("dialog");
  const before = await actions(api);

  await test.step("the same button, with the opposite meaning", async () => {
    await page.goto("/projects/shop/mcps/profiles");
    const row = page.getByRole("row", { name: "first" });
    await doubleClick(button(row, "Attach"), () => expect(button(row, "Detach")).toBeEnabled());
    await button(page.getByRole("row", { name: "second" }), "Attach").focus();
    await page.keyboard.down("Enter");
    await expect(button(page, "Detach").last()).toBeEnabled();
    await expect(button(page, "Detach")).toHaveCount(2);
    await button(page, "Detach").last().focus();
    await page.keyboard.down("Enter"); // It is still held.
    await page.keyboard.up("Enter");
  });

  await test.step("the dialog that it opened", async () => {
    await page.getByRole("link", { name: "Members" }).click();
    await doubleClick(button(page, "Add member"), () => expect(dialog).toBeVisible());
    await button(dialog, "Cancel").click();
  });

  await test.step("the next row of a form", async () => {
    await page.goto(environment);
    await button(page, "tracker").click();
    await button(dialog, "Add header").click();
    await button(dialog, "Add header").click();
    const removals = dialog.getByRole("button", { name: /^Remove/ });
    await doubleClick(removals.first(), () => expect(removals).toHaveCount(1));
    await removals.click();
    await field(dialog, "Description").fill("Once");
    await button(dialog, "Save").dblclick();
    await expect(dialog).toBeHidden();
  });

  await page.goto("/tasks/new?project=shop");
  await button(page, "Launch").dblclick();
  await button(dialog, "Open the task").dblclick();
  await expect(button(page, "Extend")).toBeVisible();
  expect(await actions(api)).toEqual([...before, attach, attach, "server.update", "task.launch"]);
});

/** Lets the next write reach Loadout, and drops its reply. */
async function loseNextReply(page: Page) {
  let lost = false;
  await page.route("**/api/v1/**", async (route) => {
    if (lost || isRead(route.request().method(), new URL(route.request().url()))) return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort("connectionrefused");
  });
}

test("an action whose reply was lost can be tried again, and has then happened once", async ({ page, api }) => {
  const dialog = page.getByRole("dialog");
  async function pressUntilAnswered(submit: Locator, ...done: string[]) {
    const before = await actions(api);
    await loseNextReply(page);
    await submit.click();
    await expect(page.getByRole("alert")).toContainText("could not be reached");
    await submit.click();
    await expect(page.locator("button[data-loading]")).toHaveCount(0);
    await expect(page.getByRole("alert")).toHaveCount(0);
    expect((await actions(api)).slice(before.length)).toEqual(done);
  }
  const shownToken = async () => ({ Authorization: `Bearer ${await dialog.locator("pre").first().textContent()}` });

  await test.step("a launch", async () => {
    await page.goto("/tasks/new?project=shop");
    await pressUntilAnswered(button(page, "Launch"), "task.launch", "task.token");
    await expect(await page.request.get("/api/v1/tasks/self/config", { headers: await shownToken() })).toBeOK();
    await button(dialog, "Open the task").click();
    await button(page, "Revoke").click();
    await pressUntilAnswered(dialog.getByRole("button", { name: /^Revoke/ }), "task.revoke");
  });

  await test.step("a revocation, whose tasks are no longer active by then", async () => {
    await launch(api);
    await page.goto("/tasks?server=tracker");
    await button(page, "Revoke tasks").click();
    await expect(button(dialog, "Revoke 1 task")).toBeEnabled();
    await page.clock.setSystemTime(Date.now() + 60_000); // Its preview is stale.
    await pressUntilAnswered(button(dialog, "Revoke 1 task"), "task.revoke");
    await expect(dialog).toContainText("Revoked 1 task");
  });

  await test.step("a token, which is shown only in the reply", async () => {
    await page.goto("/access/tokens");
    await button(page, "Create token").click();
    await field(dialog, "Name").fill("laptop");
    await pressUntilAnswered(button(dialog, "Create"), "token.create");
    await expect(await page.request.get("/api/v1/me", { headers: await shownToken() })).toBeOK();
    await button(dialog, "Done").click();
  });

  await test.step("a token whose retries are turned away at first", async () => {
    const before = await actions(api);
    await button(page, "Create token").click();
    await field(dialog, "Name").fill("desktop");
    await loseNextReply(page);
    await button(dialog, "Create").click();
    await expect(page.getByRole("alert")).toContainText("could not be reached");
    for (const [code, status] of Object.entries({ busy: 429, already_done: 409 })) {
      const problem = { status, contentType: "application/problem+json", json: { status, code, detail: code } };
      await page.route("**/api/v1/tokens", (route) => route.fulfill(problem), { times: 1 });
      await button(dialog, "Create").click();
      await expect(page.getByRole("alert")).toContainText(code);
    }
    await button(dialog, "Create").click();
    await button(dialog, "Done").click();
    expect((await actions(api)).slice(before.length)).toEqual(["token.create"]);
  });

  await test.step("a new thing, whose name is taken by then", async () => {
    await page.goto(`${environment}/secrets`);
    await button(page, "Add secret").click();
    await field(dialog, "Name").fill("token");
    await dialog.getByRole("textbox", { name: "Value" }).fill("a value");
    await pressUntilAnswered(button(dialog, "Save"), "secret.create");
    await expect(dialog).toBeHidden();
  });

  await test.step("an edit, whose revision is stale by then", async () => {
    await page.goto("/projects/shop/settings");
    await field(page, "Description").fill("The web shop");
    await pressUntilAnswered(button(page, "Save"), "project.update");
    await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  });

  await test.step("a removal, whose subject is gone by then", async () => {
    await page.goto("/profiles");
    await button(page, "Delete first").click();
    await pressUntilAnswered(button(dialog, "Delete"), "profile.delete");
    await expect(dialog).toBeHidden();
  });

  await test.step("the same request after another change is no retry", async () => {
    await page.goto("/projects/shop/mcps/profiles");
    await pressUntilAnswered(button(page, "Attach"), attach);
    await button(page, "Detach").click();
    await goAhead(page, "can no longer name the profile second");
    await button(page, "Attach").click();
    await expect(button(page, "Detach")).toBeEnabled();
  });
});

test("Back asks before it loses a new token or what was typed, and a link waits for a save", async ({ page }) => {
  const question = (name: string) => page.getByRole("dialog", { name });
  await page.goto("/projects/shop/settings");
  await page.getByRole("link", { name: "Access", exact: true }).click();
  await page.getByRole("link", { name: /tokens/i }).click();
  await button(page, "Create token").click();
  await field(page, "Name").fill("laptop");
  await page.evaluate(() => history.back());
  await button(question("Discard your changes?"), "Keep editing").click();
  await button(page, "Create").click();
  await expect(question("Token created")).toBeVisible();
  await page.evaluate(() => history.back());
  await expect(question("Leave the token behind?")).toBeVisible();
  await inspect(page, "leave-token");
  await button(page, "Stay").click();
  await expect(question("Token created")).toContainText("LOADOUT_TOKEN=");
  await page.evaluate(() => history.go(-2));
  await button(page, "Leave").click();

  await field(page, "Description").fill("The web shop");
  let answer = () => {};
  const answered = new Promise<void>((resolve) => (answer = resolve));
  await page.route("**/api/v1/projects/shop", (route) => answered.then(() => route.fallback()));
  await button(page, "Save").click();
  await page.getByRole("link", { name: "Members" }).click();
  await expect(question("Discard your changes?")).toBeVisible();
  answer();
  await expect(page.getByRole("heading", { name: "Members" })).toBeVisible();
});

test("Launch takes the click that also ends the typing of a limit", async ({ page, api }) => {
  await page.goto("/tasks/new?project=shop");
  await page.getByText("Limits", { exact: true }).click();
  await choose(field(page, "Limit the tools of"), "tracker");
  await button(page, "Limit an argument of every tool").click();
  await field(page, "Argument").fill("repo");
  await page.keyboard.press("Enter");
  await field(page, "repo must be").fill("shop");
  await button(page, "Launch").click();
  await expect(page.getByRole("dialog", { name: "Task launched" })).toBeVisible();
  const { items } = await api.get<{ items: Schema<"Task">[] }>("/tasks");
  const task = await api.get<Schema<"Task">>(`/tasks/${items[0]?.id}`);
  expect(task.snapshot?.limits).toEqual({ tracker: { tools: [{ name: "*", arguments: { repo: ["shop"] } }] } });
});
