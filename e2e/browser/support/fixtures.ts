import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { type Account, Api } from "./api";
import { pressTwice } from "./impatience";
import { inspect, inspectWithPhone, watchFaults } from "./inspect";
import { admin, type Loadout, type ServeOptions, startLoadout } from "./loadout";
import { startUpstream, type Upstream } from "./upstream";

export { admin, expect, inspect, inspectWithPhone };

interface Fixtures {
  /** How to start the server: `test.use({ serve: { args: ["--demo"] } })`. */
  serve: ServeOptions;
  /** Whom the page starts signed in as, or null for nobody. */
  account: Account | null;
  /** An installation of the test's own. */
  loadout: Loadout;
  /** The API as the admin, apart from the page's sign-in. */
  api: Api;
  upstream: Upstream;
}

/**
 * Every test presses each button that writes twice. It fails on a write that is then sent twice, on a console error,
 * on a request to another origin, and on an axe violation in its last state.
 */
export const test = base.extend<Fixtures>({
  serve: [{}, { option: true }],
  account: [admin, { option: true }],
  loadout: async ({ serve }, use) => {
    const loadout = await startLoadout(serve);
    await use(loadout);
    await loadout.stop();
  },
  baseURL: ({ loadout }, use) => use(loadout.url),
  api: async ({ request }, use) => {
    const api = new Api(request);
    await api.signIn(admin);
    await use(api);
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  upstream: async ({}, use) => {
    const upstream = await startUpstream();
    await use(upstream);
    await upstream.stop();
  },
  page: async ({ page, loadout, account }, use, testInfo) => {
    const faults = watchFaults(page, loadout.url);
    await pressTwice(page, testInfo);
    if (account) await signIn(page, account);
    await use(page);
    if (testInfo.status === "passed") await inspect(page, testInfo.title.replace(/\W+/g, "-"));
    expect(faults).toEqual([]);
  },
});

export function signIn(page: Page, account: Account) {
  return new Api(page.request).signIn(account);
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function field(within: Page | Locator, label: string): Locator {
  return within.getByLabel(label, { exact: true }).and(within.locator("input, textarea"));
}

/** Picks an option of a select. */
export async function choose(input: Locator, option: string | RegExp) {
  await input.click();
  await input.page().getByRole("option", { name: option }).click();
}

/** Agrees to what a save says that it will do. */
export async function goAhead(page: Page, saying: string) {
  const question = page.getByRole("dialog", { name: "Before you save" });
  await expect(question).toContainText(saying);
  await button(question, "Go ahead").click();
}
