import type { Page } from "@playwright/test";
import type { Schema } from "./support/api";
import { button, choose, expect, field, inspectWithPhone, signIn, test } from "./support/fixtures";

const email = "sam@example.com";

async function takeLink(page: Page): Promise<string> {
  const dialog = page.getByRole("dialog");
  const link = String(await dialog.locator("pre").textContent());
  await button(dialog, "Done").click();
  return link;
}

test("a person is invited, and chooses their password once", async ({ page, api }) => {
  const dialog = page.getByRole("dialog");
  await page.goto("/access/users");
  await button(page, "Add user").click();
  await field(dialog, "Email").fill(email);
  await expect(dialog.locator("input[type=password]")).toHaveCount(0);
  await button(dialog, "Add").click();
  await expect(dialog).toContainText("Copy the link now");
  await inspectWithPhone(page, "invitation-link");
  const link = await takeLink(page);
  await expect(page.getByRole("region", { name: "Password" })).toContainText("expires in 7 days");
  await expect(page.getByText("Invitation pending")).toBeVisible();
  await inspectWithPhone(page, "invitation-pending");

  await page.context().clearCookies();
  await page.goto(link);
  await expect(field(page, "Email")).toHaveValue(email);
  await field(page, "Password").fill("short");
  await button(page, "Save and sign in").click();
  await expect(page.getByRole("alert")).toContainText("at least 8 characters");
  await inspectWithPhone(page, "invitation-page");
  await field(page, "Password").fill("a password of my own");
  await page.keyboard.press("Enter");
  await expect(button(page, `Account: ${email}`)).toBeVisible();
  await signIn(page, { email, password: "a password of my own" });
  const { items } = await api.get<{ items: Schema<"User">[] }>("/users?q=sam");
  expect(items.map(({ invitation }) => invitation)).toEqual([undefined]);

  for (const dead of [link, "/invitation"]) {
    await page.goto(dead);
    await expect(page.getByRole("heading")).toHaveText("This link does not work");
  }
});

test("a link that is replaced or withdrawn stops working, even once it is open", async ({ page, api }) => {
  const { id } = await api.post<Schema<"User">>("/users", { email, password: "a password since lost" });
  const dialog = page.getByRole("dialog");
  async function newLink() {
    await button(page, "New link").click();
    await button(dialog, "Make link").click();
    return takeLink(page);
  }
  await page.goto(`/access/users/${id}`);
  const [first, second] = [await newLink(), await newLink()];
  const theirs = await page.context().newPage();
  await theirs.goto(first);
  await expect(theirs.getByRole("heading")).toHaveText("This link does not work");
  await theirs.goto(second);
  await expect(theirs.getByRole("heading")).toHaveText("Choose a new password");

  await button(page, "Withdraw link").click();
  await button(dialog, "Withdraw").click();
  await expect(page.getByText("Invitation pending")).toBeHidden();
  await field(theirs, "Password").fill("a password of my own");
  await button(theirs, "Save and sign in").click();
  await expect(theirs.getByRole("heading")).toHaveText("This link does not work");
  await theirs.close();

  await page.getByRole("link", { name: "Audit" }).click();
  await expect(page.locator("tbody tr")).toContainText([
    `withdrew the invitation of ${email}`,
    `made an invitation link for ${email}`,
  ]);
});

test("a service user's identities are added from presets, and removed", async ({ page, api, loadout }) => {
  const { id } = await api.post<Schema<"User">>("/users", { email: "ci@example.com", service: true });
  const identities = async () => (await api.get<Schema<"User">>(`/users/${id}`)).identities;
  const dialog = page.getByRole("dialog");
  await page.goto(`/access/users/${id}`);

  await button(page, "Add identity").click();
  await field(dialog, "Value of claim 1").fill("acme/*");
  await button(dialog, "Remove claim 2").click();
  await button(dialog, "Add").click();
  await expect(field(dialog, "Value of claim 1")).toHaveAccessibleDescription(/no wildcard/);
  await inspectWithPhone(page, "identity-dialog");
  await field(dialog, "Value of claim 1").fill("acme/shop ");
  await button(dialog, "Add").click();
  await expect(dialog).toBeHidden();

  await button(page, "Add identity").click();
  await choose(field(dialog, "Runs in"), "GitLab");
  await field(dialog, "Value of claim 1").fill("acme/docs");
  await button(dialog, "Add").click();
  await expect(dialog).toBeHidden();

  await button(page, "Add identity").click();
  await choose(field(dialog, "Runs in"), "Kubernetes");
  await field(dialog, "Issuer").fill("https://cluster.example.com");
  await field(dialog, "Value of claim 1").fill("system:serviceaccount:agents:runner");
  await button(dialog, "Add").click();
  await expect(dialog).toBeHidden();
  await inspectWithPhone(page, "identities");

  await button(page, "Remove project_path=acme/docs, ref_protected=true").click();
  await button(dialog, "Remove").click();
  await expect(dialog).toBeHidden();
  const audience = loadout.url;
  expect(await identities()).toEqual([
    { issuer: "https://token.actions.githubusercontent.com", audience, claims: { repository: "acme/shop" } },
    { issuer: "https://cluster.example.com", audience, claims: { sub: "system:serviceaccount:agents:runner" } },
  ]);
});
