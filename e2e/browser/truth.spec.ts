import type { Locator, Page } from "@playwright/test";
import { connectAgent } from "./support/agent";
import type { Api, Schema } from "./support/api";
import { button, choose, expect, field, inspect, inspectWithPhone, signIn, test } from "./support/fixtures";
import { environment, launch, listedTools, project, saveRules } from "./support/shop";
import type { Upstream } from "./support/upstream";

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

/** Saves a server, and pins some of its tools as they are now. */
async function addPinned(api: Api, collection: string, spec: Schema<"ServerSpec">, ...names: string[]) {
  await api.post(collection, spec);
  const found = await api.post<Schema<"TestResult">>(`${collection}/${spec.name}/test`);
  const tools = found.tools.filter(({ name }) => names.includes(name)).map(({ name, digest }) => ({ name, digest }));
  await api.put(`${collection}/${spec.name}`, { ...spec, tools });
  return tools;
}

const rowOf = (page: Page, ref: string) => page.getByRole("row").filter({ has: page.getByText(ref, { exact: true }) });
const tally = (within: Page | Locator) => within.getByText(/^The rules allow \d+ of/);

/** Sets servers up in many states, and returns what a real launch makes of them. */
async function launchInManyStates(api: Api, upstream: Upstream) {
  const { url } = upstream;
  const keyed = (secret: string) => [{ name: "X-Key", secret }];
  await api.put(`${environment}/secrets/unapproved`, { value: "t0ken" });
  const own = [
    { name: "fine", url },
    { name: "waiting", url, headers: keyed("unapproved") },
    { name: "codex-only", url, agents: ["codex"] },
    { name: "rebound", url, agents: ["codex"] },
    { name: "unwanted", url },
    { name: "fallback", url, enabled: false },
  ];
  const shared = [
    { name: "keyless", url, headers: keyed("absent") },
    { name: "untrusted", transport: "stdio", command: "true" },
    { name: "fallback", url },
    { name: "stand-in", url },
  ];
  for (const spec of own) await api.post(`${environment}/mcp-servers`, spec);
  for (const spec of shared) await api.post(`${project}/mcp-servers`, spec);
  await api.put(`${environment}/secrets/unapproved`, { destinations: [] });
  await api.put(`${project}/bindings/rebound`, { target: { scope: "project", name: "stand-in" } });
  await api.put(`${project}/bindings/unwanted`, { enabled: false });
  const additional = ["keyless", "untrusted", "fallback", "missing"];
  await api.put(environment, { name: "default", defaultAgent: "claude", additional });

  const { id, snapshot } = await launch(api);
  const given = snapshot?.servers.map(({ ref }) => ref) ?? [];
  const withheld = new Map(snapshot?.withheld.map(({ ref, reasons }) => [ref, reasons[0]?.message ?? ""]));
  expect(given).toEqual(["fallback", "fine", "rebound"]);
  expect([...withheld.keys()]).toEqual(["codex-only", "keyless", "missing", "untrusted", "unwanted", "waiting"]);
  return { id, given, withheld };
}

type Launched = Awaited<ReturnType<typeof launchInManyStates>>;

async function expectTable(page: Page, path: string, { given, withheld }: Launched) {
  await page.goto(path);
  for (const ref of given) await expect(rowOf(page, ref), `${ref} at ${path}`).toContainText("Ready ·");
  for (const [ref, why] of withheld) await expect(rowOf(page, ref), `${ref} at ${path}`).toContainText(why);
  await expect(page.getByText(/^Ready ·/)).toHaveCount(given.length);
}

test("every screen says of each ref what a launch does", async ({ page, api, upstream }) => {
  const launched = await launchInManyStates(api, upstream);
  const { id, given, withheld } = launched;

  await test.step("the overview and the ledger", async () => {
    await expectTable(page, `${project}/mcps`, launched);
    await expectTable(page, environment, launched);
    for (const chip of ["fine", "waiting not ready", "rebound replaced", "fallback disabled", "fallback project"]) {
      await expect(button(page, chip)).toBeVisible();
    }
    await inspect(page, "truth-overview");
  });

  await test.step("the launch preview and the task", async () => {
    for (const path of ["/tasks/new?project=shop", `/tasks/${id}`]) {
      await page.goto(path);
      const servers = page.getByRole("region", { name: "MCP servers" }).getByRole("button");
      await expect(servers).toHaveText(given.map((ref) => new RegExp(`^${ref}`)));
      for (const [ref, why] of withheld) {
        await expect(page.getByRole("group", { name: ref, exact: true })).toContainText(why);
      }
    }
  });

  await test.step("the server table and the servers' pages", async () => {
    await page.goto(`${project}/mcps/servers`);
    for (const ref of ["keyless", "untrusted"]) await expect(rowOf(page, ref)).toContainText(withheld.get(ref) ?? ref);
    await expect(page.getByText("Not ready in default")).toHaveCount(2);
    await inspect(page, "truth-servers");
    await rowOf(page, "keyless").getByRole("link").click();
    await expect(page.getByRole("link", { name: "Add the secret" })).toBeVisible();
    for (const ref of ["waiting", "codex-only", "unwanted"]) {
      await page.goto(`${environment}/servers/${ref}`);
      await expect(page.getByRole("main")).toContainText(withheld.get(ref) ?? ref);
    }
    await page.goto(`${environment}/servers/rebound`);
    await expect(page.getByText("rebound stands for the project server stand-in")).toBeVisible();
  });
});

test("the overview says the same to those with few permissions", async ({ page, api, upstream }) => {
  const launched = await launchInManyStates(api, upstream);

  await test.step("the overview of someone who only manages the environment's servers", async () => {
    await api.post("/roles", { name: "keeper", permissions: ["environments:mcp-servers"] });
    await signIn(page, await api.addUser("keeper", { project: "shop", environment: "default" }));
    await expectTable(page, environment, launched);
    await inspect(page, "truth-keeper");
  });

  await test.step("the overview of someone who only launches", async () => {
    await api.post("/roles", { name: "starter", permissions: ["tasks:create"] });
    await signIn(page, await api.addUser("starter", { project: "shop" }));
    await expectTable(page, environment, launched);
  });

  await test.step("a developer tests, and learns whom to ask for a shared secret", async () => {
    await signIn(page, await api.addUser("developer", { project: "shop" }));
    await expectTable(page, environment, launched);
    await expect(rowOf(page, "keyless")).toContainText("Ask an admin of the environment to add the secret absent");
    await expect(page.getByRole("link", { name: "Add the secret" })).toHaveCount(0);
    await button(rowOf(page, "fine"), "Test connection").click();
    await expect(page.getByRole("dialog")).toContainText("Connected in");
    await page.goto(`${environment}/servers/fine`);
    await button(page, "Test connection").click();
    await expect(tally(page)).toHaveText("The rules allow 3 of 3 tools");
  });
});

test("the ledger judges a profile's refs with the profile's agent", async ({ page, api, upstream }) => {
  await api.put(environment, { name: "default", defaultAgent: "claude" });
  await api.post(`${project}/mcp-servers`, { name: "tracker", url: upstream.url, agents: ["claude"] });
  await api.post(`${project}/mcp-servers`, { name: "wiki", url: upstream.url, agents: ["codex"] });
  await api.post("/agent-profiles", { name: "coder", agent: "codex", required: ["tracker", "wiki"] });
  await api.put(`${project}/agent-profiles/coder`, undefined);
  const preview = await api.post<Schema<"Preview">>(`${project}/launch-preview`, { profile: "coder" });
  expect(preview.unresolved.map(({ ref }) => ref)).toEqual(["tracker"]);

  await page.goto(`${project}/mcps`);
  await expect(rowOf(page, "tracker")).toContainText(
    "offered only to claude. A launch with the profile coder runs codex",
  );
  await expect(rowOf(page, "wiki")).toContainText("Ready ·");
  await choose(field(page, "Agent"), "Claude");
  await expect(rowOf(page, "tracker")).toContainText("Ready ·");
  await page.goto(`${project}/mcps?ref=tracker`);
  await expect(page.getByRole("dialog")).toContainText("profile coder (does not get it)");
});

test("a test shows a changed tool at once, and accepting it keeps unsaved ticks", async ({
  page,
  api,
  upstream,
  loadout,
}) => {
  await addPinned(api, `${environment}/mcp-servers`, { name: "tracker", url: upstream.url }, "search_issues");
  const dialog = page.getByRole("dialog");

  await test.step("on the overview", async () => {
    upstream.tools.search_issues = "Finds issues by label.";
    await page.goto(environment);
    await button(rowOf(page, "tracker"), "Test connection").click();
    await expect(dialog.getByRole("insertion")).toContainText("label");
    await expect(tally(dialog)).toHaveText("The rules allow 0 of 3 tools");
    await inspect(page, "truth-test-dialog");
    await button(dialog, "Accept").click();
    await expect(tally(dialog)).toHaveText("The rules allow 1 of 3 tools, 1 pinned");
    await expect(dialog.getByRole("group", { name: "Tools that the rules allow" })).toHaveText("search_issues");
    expect(await listedTools(api, loadout)).toEqual(["search_issues"]);
  });

  await test.step("on the server's page", async () => {
    upstream.tools.search_issues = "Finds issues by author.";
    await page.goto(`${environment}/servers/tracker`);
    await button(page, "Test connection").click();
    await expect(page.getByRole("insertion")).toContainText("author");
    await field(page, "Allow create_issue").check();
    await expect(tally(page)).toHaveText("The rules allow 1 of 3 tools");
    await inspectWithPhone(page, "truth-changed");
    await button(page, "Accept").click();
    await expect(tally(page)).toHaveText("The rules allow 2 of 3 tools, 1 pinned");
    expect(await listedTools(api, loadout)).toEqual(["search_issues"]);
    await saveRules(page);
    expect(await listedTools(api, loadout)).toEqual(["create_issue", "search_issues"]);
  });

  await test.step("unticking the last tool allows none, and all is a choice", async () => {
    await field(page, "Allow create_issue").uncheck();
    await field(page, "Allow search_issues").uncheck();
    await expect(field(page, "Only those ticked")).toBeChecked();
    await expect(tally(page)).toHaveText("The rules allow 0 of 3 tools");
    await saveRules(page);
    expect(await listedTools(api, loadout)).toEqual([]);
    await field(page, "All tools").check();
    await expect(tally(page)).toHaveText("The rules allow 3 of 3 tools");
    await saveRules(page);
    expect(await listedTools(api, loadout)).toHaveLength(3);
  });
});

test("a binding's overlay and rules show wherever they count", async ({ page, api, upstream, loadout }) => {
  const spec = { name: "tracker", url: upstream.url, headers: [{ name: "X-Team", value: "core" }] };
  const pins = await addPinned(api, `${project}/mcp-servers`, spec, "search_issues", "create_issue");
  await api.put(`${project}/mcp-servers/tracker`, { ...spec, tools: pins.map(({ name }) => ({ name })) });
  await api.put(`${project}/bindings/tracker`, {
    target: { scope: "project", name: "tracker" },
    overlay: { headers: [{ name: "X-Team", value: "shop" }] },
    tools: pins.filter(({ name }) => name === "search_issues"),
  });
  await api.put(environment, { name: "default", required: ["tracker"] });

  await test.step("the server's page shows what its test sends", async () => {
    await page.goto(`${project}/mcps/servers/tracker`);
    await button(page, "Test connection").click();
    await expect(tally(page)).toHaveText("The rules allow 1 of 3 tools, 1 pinned");
    const sent = upstream.lastHeaders["x-team"];
    await expect(page.getByRole("region", { name: "With its overlay" })).toContainText(`X-Team: ${sent}`);
    await inspect(page, "truth-overlay");
  });

  await test.step("the binding counts only what the server allows too, and keeps ticks past an accept", async () => {
    const drawer = page.getByRole("dialog");
    upstream.tools.search_issues = "Finds issues by label.";
    await page.getByRole("link", { name: "Open the binding" }).click();
    await button(drawer, "Test connection").click();
    await field(drawer, "Allow create_issue").check();
    await field(drawer, "Allow delete_repository").check();
    await expect(tally(drawer)).toHaveText("The rules allow 1 of 3 tools");
    await button(drawer, "Accept").click();
    await expect(tally(drawer)).toHaveText("The rules allow 2 of 3 tools, 1 pinned");
    await inspect(page, "truth-binding");
    await button(drawer, "Save binding").click();
    await expect(drawer.getByText("Saved", { exact: true })).toBeVisible();
    expect(await listedTools(api, loadout)).toEqual(["create_issue", "search_issues"]);
  });
});

test("a save that the network cuts leaves all or nothing, and its retry works", async ({ page, api, upstream }) => {
  const dialog = page.getByRole("dialog");
  const names = async (path: string) =>
    (await api.get<{ items: { name: string }[] }>(path)).items.map(({ name }) => name);

  /** Presses a button whose write is lost on its way, then one whose reply is lost, then one that gets through. */
  async function pressThrice(label: string, path: string, expectSaved: (isSaved: boolean) => Promise<void>) {
    for (const arrives of [false, true]) {
      const isWrite = (url: URL) => url.pathname.endsWith(path) && !url.searchParams.has("dryRun");
      await page.route(isWrite, async (route) => {
        if (route.request().method() === "GET") return route.fallback();
        if (arrives) await route.fetch();
        await route.abort("connectionrefused");
      });
      const cut = page.waitForEvent(
        "requestfailed",
        (request) => request.method() !== "GET" && isWrite(new URL(request.url())),
      );
      await button(dialog, label).click();
      await cut;
      await expect(dialog.getByRole("alert")).toContainText("could not be reached");
      await expectSaved(arrives);
      await page.unroute(isWrite);
    }
    await button(dialog, label).click();
    await expect(dialog).toHaveCount(0);
  }

  await page.goto(environment);
  await button(page, "Add a server").click();
  await field(dialog, "Server Name").fill("tracker");
  await field(dialog, "URL").fill(upstream.url);
  // A host reference needs trust.
  await button(dialog, "Add header").click();
  await page.keyboard.insertText("X-Path");
  await field(dialog, "Value").fill("env:PATH");
  await pressThrice("Save and trust", "/mcp-servers", async (isSaved) => {
    expect(await api.get(`${environment}/mcp-servers`)).toMatchObject({ items: isSaved ? [{ trusted: true }] : [] });
  });

  await button(page, "Add a credential").click();
  await field(dialog, "Token or API key").fill("t0ken");
  await field(dialog, "Header").fill("no header");
  await button(dialog, "Save").click();
  await expect(field(dialog, "Header")).toHaveAttribute("aria-invalid", "true");
  await field(dialog, "Header").fill("Authorization");
  await pressThrice("Save", "/credential", async (isSaved) => {
    expect(await names(`${environment}/secrets`)).toEqual(isSaved ? ["tracker_token"] : []);
    expect(await api.get(`${environment}/mcp-servers/tracker`)).toHaveProperty("headers.length", isSaved ? 2 : 1);
  });
});

test("a server's page charts the calls that its marks lead to, and links to its own history", async ({
  page,
  api,
  upstream,
  loadout,
}) => {
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
  await api.post(`${environment}/mcp-servers`, { name: "tracker-2", url: upstream.url });
  await api.post(`${project}/mcp-servers`, { name: "tracker", url: upstream.url });
  const developer = await api.addUser("developer", { project: "shop" });
  for (const user of [undefined, undefined, developer.email]) {
    const client = await connectAgent(loadout, await launch(api, { user }), "tracker");
    await client.callTool({ name: "search_issues" }).finally(() => client.close());
  }
  await expect.poll(() => api.get(`${environment}/mcp-servers/tracker/call-stats`)).toMatchObject({ calls: 3 });

  await page.goto(`${environment}/servers/tracker`);
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.getByRole("row").filter({ hasText: "tracker" })).toHaveCount(1);

  await signIn(page, developer);
  await page.goto(`${environment}/servers/tracker`);
  await expect(page.getByText("Everyone's tasks together made 3 calls")).toBeVisible();
  const chart = page.getByRole("application", { name: "Calls over time: 1" });
  await expect(chart).toBeVisible();
  await expect(page.getByRole("link", { name: "History" })).toHaveCount(0);
  await inspect(page, "truth-calls");
  await chart.locator(".recharts-bar-rectangle path").click();
  await expect(page.getByRole("table", { name: "calls" }).getByRole("row")).toHaveCount(2);
});
