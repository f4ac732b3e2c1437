import { Api, type Schema } from "./support/api";
import { admin, button, expect, field, signIn } from "./support/fixtures";
import { approve, test as base } from "./support/oauth";
import { startProvider } from "./support/provider";
import { startLogin } from "./support/terminal";

const test = base.extend<{ provider: Awaited<ReturnType<typeof startProvider>> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  provider: async ({}, use) => {
    const provider = await startProvider("loadout", "sam@example.com");
    await use(provider);
    provider.stop();
  },
  serve: ({ provider }, use) =>
    use({
      env: {
        LOADOUT_OIDC_ISSUER: provider.issuer,
        LOADOUT_OIDC_CLIENT_ID: "loadout",
        LOADOUT_OIDC_CLIENT_SECRET: "secret",
      },
    }),
  account: null,
});

test("single sign-on explains a refusal, and then returns to the address that was asked for", async ({
  page,
  provider,
}) => {
  const start = page.getByRole("link", { name: "Continue with single sign-on" });
  provider.refuses = true;
  await page.goto("/profiles?q=review");
  await start.click();
  await expect(page.getByRole("alert")).toHaveText("Your identity provider refused the sign-in.");

  provider.refuses = false;
  await start.click();
  await expect(page.getByRole("button", { name: "Account: sam@example.com" })).toBeVisible();
  await expect(page).toHaveURL("/profiles?q=review");
  await page.getByRole("link", { name: "Projects", exact: true }).click();
  await expect(page.getByText("Ask an admin of a project to grant sam@example.com a role")).toBeVisible();
});

test("a link to connect goes on to the server's provider after single sign-on", async ({ page, api, oauth }) => {
  const start = page.getByRole("link", { name: "Continue with single sign-on" });
  await page.goto("/");
  await start.click();
  await expect(page.getByRole("button", { name: "Account: sam@example.com" })).toBeVisible();
  await api.post("/projects", { name: "shop" });
  await api.post("/projects/shop/mcp-servers", { name: "profile", url: oauth.mcp, oauth: {} });
  await api.post("/grants", { user: "sam@example.com", role: "developer", project: "shop" });
  const { url } = await new Api(page.request).post<Schema<"ConnectAttempt">>("/projects/shop/refs/profile/connect");

  await page.context().clearCookies();
  await page.goto(url);
  await start.click();
  await approve(page);
  await expect(page.getByRole("region", { name: "Tools" })).toContainText("whoami");
});

test("loadout login is approved after single sign-on, by someone who has no grants yet", async ({ page, loadout }) => {
  const { link, result } = await startLogin(loadout);
  await page.goto(link);
  await page.getByRole("link", { name: "Continue with single sign-on" }).click();
  await expect(page.getByText("You have no grants yet")).toBeVisible();
  await button(page, "Approve").click();
  expect(await result).toMatchObject({ status: 0, stdout: expect.stringContaining("as sam@example.com") });
  await expect(page.getByRole("heading")).toHaveText("The terminal is logged in");
});

test("with single sign-on, a new person gets a link for a password only on request", async ({ page }) => {
  const dialog = page.getByRole("dialog");
  await signIn(page, admin);
  await page.goto("/access/users");
  await button(page, "Add user").click();
  await expect(field(dialog, "Let them choose a password")).not.toBeChecked();
  await field(dialog, "Email").fill("sam@example.com");
  await button(dialog, "Add").click();
  await expect(button(page, "New link")).toBeVisible();
  await expect(page.getByText("Invitation pending")).toBeHidden();

  await page.goBack();
  await button(page, "Add user").click();
  await field(dialog, "Email").fill("guest@example.com");
  await field(dialog, "Let them choose a password").check();
  await button(dialog, "Add").click();
  await expect(dialog.locator("pre")).toContainText("/invitation#");
});
