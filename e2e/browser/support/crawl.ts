import { test as base, expect, type Page } from "@playwright/test";
import { type Account, Api } from "./api";
import { watchFaults } from "./inspect";
import { admin, type Loadout, startLoadout } from "./loadout";
import { addressOf, fill, names, type Sample, views } from "./sample";
import { startUpstream, type Upstream } from "./upstream";

interface Route {
  path?: string;
  index?: boolean;
  children?: Route[];
}

interface Fiber {
  child?: Fiber;
  sibling?: Fiber;
  memoizedProps?: Record<string, unknown>;
}

declare global {
  var scheduler: { postTask: (task: () => void, options: { priority: "background"; delay: number }) => Promise<void> };
  /** What the crawler keeps in the page. */
  var crawled: {
    router: { routes: Route[]; navigate: (to: string) => Promise<void> };
    cache: { clear: () => void };
    settle: () => Promise<void>;
  };
}

/** Runs in the page. Counts the requests in flight, and finds the dashboard's router and cache among React's props. */
function instrument() {
  let requests = 0;
  const send = fetch;
  globalThis.fetch = async (...request) => {
    requests++;
    try {
      const reply = await send(...request);
      await reply.clone().arrayBuffer();
      return reply;
    } finally {
      requests--;
    }
  };

  const propBelow = (fiber: Fiber | undefined, name: string): unknown =>
    fiber && (fiber.memoizedProps?.[name] ?? propBelow(fiber.child, name) ?? propBelow(fiber.sibling, name));
  function prop<Value>(name: string) {
    const root = Object.entries(document.getElementById("root") ?? {}).find(([key]) => key.includes("reactContainer"));
    return propBelow(root?.[1].stateNode.current, name) as Value;
  }

  globalThis.crawled = {
    get router() {
      return prop<typeof crawled.router>("router");
    },
    get cache() {
      return prop<typeof crawled.cache>("client");
    },
    /** Waits until nothing is being fetched or shown as loading, and the page has run out of work three times in a row. */
    async settle() {
      for (let quiet = 0; quiet < 3; ) {
        await scheduler.postTask(() => {}, { priority: "background", delay: quiet ? 1 : 5 });
        quiet = requests > 0 || document.querySelector("[aria-busy=true], button[data-loading]") ? 0 : quiet + 1;
      }
    },
  };
}

function patternsOf(routes: Route[], above = ""): string[] {
  return routes.flatMap(({ path, children }) => {
    const pattern = path?.startsWith("/") ? path : [above, path].filter((part) => part !== undefined).join("/");
    return children ? patternsOf(children, pattern) : [pattern];
  });
}

/** Goes through the dashboard without loading it again. */
export class Crawler {
  constructor(readonly page: Page) {}

  /** An address for each route in the router's own table. */
  async addresses(sample: Sample): Promise<string[]> {
    const routes = await this.page.evaluate(() => JSON.stringify(crawled.router.routes, ["path", "children"]));
    const addresses = patternsOf(JSON.parse(routes)).map((pattern) => addressOf(pattern, sample));
    expect(addresses).toContain(`/projects/${names.project}/environments/${names.environment}/secrets`);
    return [...addresses, ...views];
  }

  /** Starts afresh as someone, from the one page that asks for no sign-in. */
  async signIn(account: Account): Promise<Api> {
    await this.visit("/invitation");
    const api = new Api(this.page.request);
    await api.signIn(account);
    await this.page.evaluate(() => crawled.cache.clear());
    return api;
  }

  async visit(address: string) {
    await this.page.evaluate((to) => crawled.router.navigate(to).then(crawled.settle), address);
    // A blank page would pass every check, and a redirect leaves one until the next page's code has loaded.
    await expect(this.page.locator("h1").first(), `the heading of ${address}`).toBeAttached();
    await this.page.evaluate(() => crawled.settle());
  }
}

/** A finding, with the longest names cut short. */
export const brief = (finding: string) => finding.replace(/_with_the_longest_name\w*/g, "…");

interface Installation {
  loadout: Loadout;
  /** The API as the admin. */
  api: Api;
  upstream: Upstream;
  sample: Sample;
}

/** Tests that share one filled installation and one tab. They leave axe to the tests of each feature. */
export const test = base.extend<
  { crawler: Crawler },
  { installation: Installation; tab: { page: Page; faults: string[] } }
>({
  installation: [
    async ({ playwright }, use) => {
      const [loadout, upstream] = await Promise.all([startLoadout({}), startUpstream()]);
      try {
        const api = new Api(await playwright.request.newContext({ baseURL: loadout.url }));
        await api.signIn(admin);
        await use({ loadout, api, upstream, sample: await fill(api, loadout, upstream) });
      } finally {
        await Promise.all([loadout.stop(), upstream.stop()]);
      }
    },
    { scope: "worker" },
  ],
  tab: [
    async ({ browser, installation: { loadout } }, use) => {
      const page = await browser.newPage({ baseURL: loadout.url, reducedMotion: "reduce" });
      const faults = watchFaults(page, loadout.url);
      await page.addInitScript(instrument);
      await page.goto("/invitation");
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      await use({ page, faults });
      await page.close();
    },
    { scope: "worker" },
  ],
  crawler: async ({ tab: { page, faults } }, use, testInfo) => {
    testInfo.slow();
    await use(new Crawler(page));
    page.removeAllListeners("response");
    expect(faults).toEqual([]);
  },
});
