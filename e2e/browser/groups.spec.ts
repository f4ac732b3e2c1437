import type { Page } from "@playwright/test";
import { Api, type Schema } from "./support/api";
import { admin, test as base, button, expect, signIn } from "./support/fixtures";
import { client, listenAsProvider } from "./support/groupsProvider";

const test = base.extend<{ provider: Awaited<ReturnType<typeof listenAsProvider>> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  provider: async ({}, use) => {
    const provider = await listenAsProvider();
    await use(provider);
    await provider.stop();
  },
  serve: ({ provider }, use) =>
    use({
      env: {
        LOADOUT_OIDC_ISSUER: provider.issuer,
        LOADOUT_OIDC_CLIENT_ID: client.client_id,
        LOADOUT_OIDC_CLIENT_SECRET: client.client_secret,
      },
    }),
  account: null,
});

async function signInAsSam(page: Page) {
  await page.context().clearCookies();
  await page.goto("/");
  await page.getByRole("link", { name: "Continue with single sign-on" }).click();
  await page.getByPlaceholder("Enter any login").fill("sam");
  await page.getByPlaceholder("and password").fill("any");
  await button(page, "Sign-in").click();
  await button(page, "Continue").click();
  // This provider gives a refresh token only after a consent of its own, which Loadout asks for while it has none.
  const offline = page.getByText("offline access");
  const account = page.getByRole("button", { name: "Account: sam@example.com" });
  await expect(offline.or(account)).toBeVisible();
  if (await offline.isVisible()) await button(page, "Continue").click();
  await expect(account).toBeVisible();
}

test("a real provider's groups become teams, and a removed group takes access and tasks away", async ({
  page,
  api,
  provider,
  loadout,
}) => {
  await provider.serve(`${loadout.url}/api/v1/auth/oidc/callback`);
  for (const name of ["shop", "bank"]) {
    await api.post("/projects", { name });
    await api.post("/teams", { name: `${name}-team`, groups: [`${name}-eng`] });
    await api.post("/grants", { team: `${name}-team`, role: "developer", project: name });
  }
  const project = (name: string) => page.getByRole("main").getByRole("link", { name, exact: true });
  const launch = (name: string) =>
    new Api(page.request).post<Schema<"Task">>(`/projects/${name}/launch`, { agent: "claude" });

  provider.groups.sam = ["shop-eng", "bank-eng", "choir"];
  await signInAsSam(page);
  await expect(project("shop")).toBeVisible();
  await expect(project("bank")).toBeVisible();
  const [kept, lost] = [await launch("shop"), await launch("bank")];

  provider.groups.sam = ["shop-eng"];
  await signInAsSam(page);
  await expect(project("shop")).toBeVisible();
  await expect(project("bank")).toHaveCount(0);
  await expect(launch("bank")).rejects.toThrow("404");
  expect(await api.get(`/tasks/${kept.id}`)).toMatchObject({ status: "active" });
  expect(await api.get(`/tasks/${lost.id}`)).toMatchObject({ status: "revoked" });

  await signIn(page, admin);
  await page.goto("/audit?action=team.leave");
  await expect(page.locator("tbody tr")).toHaveText([/out of team bank-team/]);
  await page.goto("/access/users");
  await page.getByRole("link", { name: "sam@example.com" }).click();
  await expect(page.getByRole("link", { name: "shop-team (through a group)" })).toBeVisible();
  await expect(page.getByRole("table", { name: "grants" }).locator("tbody tr")).toHaveText([
    /^shop-team.*developershop/,
  ]);
});
