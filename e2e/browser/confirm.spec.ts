import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { Api, type Schema } from "./support/api";
import { admin, button, expect, field, inspectWithPhone, signIn, test } from "./support/fixtures";
import type { Loadout } from "./support/loadout";
import { run, startLogin } from "./support/terminal";

type Link = Schema<"LoginLink">;

/** Asks as a terminal would, from a loopback address. */
async function ask(loadout: Loadout, { token, from }: { token?: string; from?: string } = {}): Promise<Link> {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const url = `${loadout.url}/api/v1/auth/${token ? "confirmation" : "login"}-requests`;
  const sent = request(url, { method: "POST", headers, localAddress: from });
  const [reply] = await once(sent.end(token ? undefined : JSON.stringify({ host: "laptop.local" })), "response");
  expect(reply.statusCode).toBe(200);
  return (await json(reply)) as Link;
}

const claim = (api: Api, { id, secret }: Link) =>
  api.post<Schema<"LoginTokens">>(`/auth/login-requests/${id}/claim`, { secret });

const title = (page: Page) => page.getByRole("heading", { level: 1 });

test.describe("signed out", () => {
  test.use({ account: null });

  test("loadout login is refused and then approved, after a sign-in by password", async ({ page, api, loadout }) => {
    const refused = await startLogin(loadout);
    await page.goto(refused.link);
    await field(page, "Email").fill(admin.email);
    await field(page, "Password").fill(admin.password);
    await button(page, "Sign in").click();
    await button(page, "Refuse").click();
    expect(await refused.result).toMatchObject({ stdout: "", stderr: expect.stringContaining("was refused") });

    const { link, result } = await startLogin(loadout);
    await page.goto(link);
    const code = await page
      .getByText(/^\w{4}-\w{4}$/)
      .first()
      .textContent();
    await button(page, "Approve").click();
    expect(await result).toMatchObject({ status: 0, stderr: expect.stringContaining(`the code ${code}`) });
    await expect(title(page)).toHaveText("The terminal is logged in");
    expect(await run(loadout, "loadout init shop")).toMatchObject({ status: 0 });
    expect(await api.get("/projects/shop")).toHaveProperty("name", "shop");
  });

  test("a person signs in, reads what a login grants, and no stray key approves it", async ({ page, api, loadout }) => {
    const link = await ask(loadout);
    await page.goto(link.url);
    await field(page, "Email").fill(admin.email);
    await field(page, "Password").fill(admin.password);
    await page.keyboard.press("Enter");
    await expect(title(page)).toHaveText("Log a terminal in as you?");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Space");
    await expect(page.getByRole("definition")).toContainText([link.code, admin.email, "laptop.local", "127.0.0.1"]);
    await expect(page.getByRole("region", { name: "For 90 days" })).toContainText("your own tasks and values");
    await expect(page.getByRole("region", { name: "For 15 minutes" })).toContainText("Manage users");
    await expect(page.getByRole("alert")).toHaveCount(0);
    await inspectWithPhone(page, "confirm-login");
    expect(await claim(api, link)).toEqual({ status: "pending" });

    await button(page, "Approve").click();
    await expect(title(page)).toHaveText("Approved");
    expect(await claim(api, link)).toHaveProperty("login.kind", "login");
    await expect(title(page)).toHaveText("The terminal is logged in");
    await inspectWithPhone(page, "confirm-claimed");

    await api.post("/tokens", { name: "nightly" });
    await page.getByRole("link", { name: "revoke its login" }).click();
    await expect(page.locator("tbody tr")).toHaveText([/nightlyAPI token/, /laptop.localLoginViews and launches/]);
    await inspectWithPhone(page, "tokens-and-logins");
    await button(page, "Revoke loadout login on laptop.local").click();
    await button(page.getByRole("dialog"), "Revoke").click();
    await expect(page.locator("tbody tr")).toHaveCount(1);
    await page.getByRole("link", { name: "Audit" }).click();
    await expect(page.locator("tbody tr")).toContainText([
      "ended the login",
      "created API token nightly",
      "got a confirmation for",
      "got the login",
      "approved a login for the terminal on laptop.local",
    ]);
  });
});

test("the page lists only what this person may do, wherever that is", async ({ page, api, loadout }) => {
  const newcomer = { email: "new@example.com", password: "a password for tests" };
  await api.post("/users", newcomer);
  await signIn(page, newcomer);
  const powers = page.getByRole("listitem");
  const everyones = ["Send your own values somewhere new", "Create API tokens, which last longer"];
  await page.goto((await ask(loadout)).url);
  await expect(page.getByText("You have no grants yet")).toBeVisible();
  await expect(powers).toHaveText(everyones);

  await api.post("/projects", { name: "shop" });
  await api.post("/roles", { name: "keeper", permissions: ["projects:view", "environments:secrets"] });
  await api.post("/grants", { user: newcomer.email, role: "keeper", project: "shop", environment: "default" });
  await page.reload();
  await expect(powers).toHaveText(["Manage secrets and their destinations", ...everyones]);
});

test("a request from another address is warned of, and can be refused", async ({ page, api, loadout }) => {
  const link = await ask(loadout, { from: "127.0.0.2" });
  await page.goto(link.url);
  await expect(page.getByRole("alert")).toContainText("another address than your browser");
  await expect(button(page, "Approve")).toBeDisabled();
  await inspectWithPhone(page, "confirm-elsewhere");
  await field(page, "I started this myself, on the machine at 127.0.0.2").check();
  await expect(button(page, "Approve")).toBeEnabled();
  await button(page, "Refuse").click();
  await expect(title(page)).toHaveText("Refused");
  expect(await claim(api, link)).toEqual({ status: "refused" });
});

test("a confirmation is for its login's owner alone, and ends with the login", async ({ page, api, loadout }) => {
  const developer = await api.addUser("developer");
  const theirs = new Api(page.request);
  await theirs.signIn(developer);
  const { login } = await theirs.post<Schema<"LoginTokens">>("/auth/logins", { host: "desk" });
  const { url } = await ask(loadout, { token: login?.token });
  await signIn(page, admin);
  await page.goto(url);
  await expect(title(page)).toHaveText("This is someone else's terminal");
  await inspectWithPhone(page, "confirm-other-user");

  await button(page, "Use another account").click();
  await field(page, "Email").fill(developer.email);
  await field(page, "Password").fill(developer.password);
  await button(page, "Sign in").click();
  await expect(title(page)).toHaveText("Let a terminal manage as you?");
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["For 15 minutes"]);
  await inspectWithPhone(page, "confirm-confirmation");

  await theirs.delete(`/tokens/${login?.id}`);
  await expect(title(page)).toHaveText("This request has expired");
});

test("a link that was cut off says so", async ({ page, loadout }) => {
  const { url } = await ask(loadout);
  for (const part of [url.slice(0, -5), "/confirm/"]) {
    await page.goto(part);
    await expect(title(page)).toHaveText("This link is not complete");
  }
});

test.describe("with no admin yet", () => {
  test.use({ serve: { env: { LOADOUT_ADMIN_EMAIL: "", LOADOUT_ADMIN_PASSWORD: "" } }, account: null });

  test("the first admin comes back to the terminal's request", async ({ page, loadout }) => {
    const { url } = await ask(loadout);
    await page.goto(url);
    await expect(page.getByText("You then come back here")).toBeVisible();
    await page.goto(loadout.output().match(/http\S+\/setup#[\w-]+/)?.[0] ?? "no link was printed");
    await field(page, "Email").fill(admin.email);
    await field(page, "Password").fill(admin.password);
    await button(page, "Create admin").click();
    await expect(button(page, "Approve")).toBeEnabled();
    await expect(page).toHaveURL(url);
  });
});
