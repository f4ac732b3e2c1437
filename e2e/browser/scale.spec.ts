import { once } from "node:events";
import { request } from "node:http";
import type { Schema } from "./support/api";
import { admin, button, choose, expect, field, inspect, test } from "./support/fixtures";
import { project } from "./support/shop";

test("the first load is at most 250 kB of compressed, cacheable script", async ({ page, api }) => {
  await api.post("/projects", { name: "shop" });
  const scripts: Promise<number>[] = [];
  page.on("response", (response) => {
    if (response.request().resourceType() !== "script") return;
    expect(response.headers()["cache-control"]).toContain("immutable");
    scripts.push(
      response
        .request()
        .sizes()
        .then(({ responseBodySize }) => responseBodySize),
    );
  });
  // The heaviest page that a visit starts on.
  await page.goto("/projects/shop/environments/default");
  await expect(button(page, "Add MCP server")).toBeVisible();
  const total = (await Promise.all(scripts)).reduce((sum, size) => sum + size);
  expect(total).toBeGreaterThan(50_000);
  expect(total).toBeLessThanOrEqual(250_000);
});

test("1,000 servers and 5,000 tools are shown a page at a time, and searched", async ({ page, api, upstream }) => {
  const numbered = (count: number, stem: string) =>
    Array.from({ length: count }, (_, index) => `${stem}${String(index).padStart(4, "0")}`);
  upstream.tools = Object.fromEntries(numbered(5000, "tool_").map((name) => [name, "Does one thing."]));
  const pinned = [{ name: "search", digest: `sha256:${"0".repeat(64)}` }];
  for (const name of numbered(999, "server-"))
    await api.post("/mcp-servers", { name, url: upstream.url, tools: pinned });
  await api.addTrustedServer("/mcp-servers", { name: "wide", url: upstream.url });
  const rows = page.locator("tbody tr");

  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto("/mcps");
  await expect(rows).toHaveCount(50);
  await button(page, "Show more").click();
  await expect(rows).toHaveCount(100);
  expect(
    requests.filter((url) => url.includes("/mcp-servers/")),
    "requests for one row",
  ).toEqual([]);
  await page.keyboard.press("/");
  await page.keyboard.insertText("no such server");
  await expect(page.getByText("No servers match")).toBeVisible();
  await field(page, "Search servers").fill("WIDE");
  await expect(page).toHaveURL("/mcps?q=WIDE");
  await page.getByRole("link", { name: "wide" }).click();

  await button(page, "Test connection").click();
  await button(page, "Allow and pin 5,000 tools").click();
  await expect(rows).toHaveCount(25);
  await field(page, "Find or name a tool").fill("tool_4999");
  await field(page, "Allow tool_4999").uncheck();
  await button(page, "Save tool rules").click();
  await expect(page.getByText("It applies to new tasks")).toBeVisible();
  expect(await api.get("/mcp-servers/wide")).toHaveProperty("tools.length", 4999);
});

test("5,000 tools are judged under 10,000 pins", async ({ page, api, upstream }) => {
  const names = Array.from({ length: 5000 }, (_, index) => `read_one_of_the_many_resources_${index}`);
  upstream.tools = Object.fromEntries(names.map((name) => [name, "Does one thing."]));
  const server = { name: "wide", url: upstream.url };
  await api.post("/projects", { name: "shop" });
  await api.post(`${project}/mcp-servers`, server);
  const found = await api.post<Schema<"TestResult">>(`${project}/mcp-servers/wide/test`);
  const tools = found.tools.map(({ name, digest }) => ({ name, digest }));
  await api.put(`${project}/mcp-servers/wide`, { ...server, tools });
  await api.put(`${project}/bindings/wide`, { target: { scope: "project", name: "wide" }, tools });
  upstream.tools.read_one_of_the_many_resources_4321 = "Does another thing.";

  await page.goto(`${project}/mcps/servers/wide`);
  await button(page, "Test connection").click();
  await expect(page.getByText("The rules allow 4,999 of 5,000 tools, 4,999 pinned")).toBeVisible({ timeout: 30_000 });
});

test("a server that 120 projects use lists some of them, and so does a choice of project", async ({ page, api }) => {
  await api.addTrustedServer("/mcp-servers", { name: "docs", url: "https://example.com/mcp" });
  for (let index = 0; index < 120; index++) {
    await api.post("/projects", { name: `shop-${index}` });
    await api.put(`/projects/shop-${index}/environments/default`, { name: "default", additional: ["docs"] });
  }
  const uses = page.getByRole("table", { name: "uses" }).locator("tbody tr");
  await page.goto("/mcps/docs");
  await expect(uses).toHaveCount(50);
  await button(page, "Show more of 120").click();
  await expect(uses).toHaveCount(120);

  await page.goto("/tasks");
  await button(page, "Revoke tasks").click();
  const choice = field(page.getByRole("dialog"), "Project");
  await choice.click();
  await expect(page.getByRole("option")).toHaveCount(50);
  await choice.fill("shop-99");
  await choose(choice, "shop-99");
  await expect(choice).toHaveValue("shop-99");
});

test("a revocation of many tasks is summed up and searched, and takes those launched for others", async ({
  page,
  api,
}) => {
  await api.post("/projects", { name: "shop" });
  const { email: user } = await api.addUser("developer", { project: "shop" });
  for (let index = 0; index < 120; index++)
    await api.post("/projects/shop/launch", { agent: "claude", user, label: `job ${index}` });
  const dialog = page.getByRole("dialog");
  const rows = dialog.locator("tbody tr");

  await page.goto(`/tasks?user=${admin.email}`);
  await button(page, "Revoke tasks").click();
  await expect(dialog).toContainText("120 tasks of 1 user, in shop.");
  await expect(rows).toHaveCount(50);
  await field(dialog, "Find a task").fill("job 119");
  await expect(rows).toHaveText([/^job 119.*Launched by admin@example.com/]);
  await button(dialog, "Revoke 120 tasks").click();
  await expect(dialog).toContainText("Revoked 120 tasks");
  expect(await api.get("/tasks?status=active")).toHaveProperty("items", []);
});

test("a revocation of more tasks than its reply lists counts them all, and ends them all", async ({ page, api }) => {
  await api.post("/projects", { name: "shop" });
  const launch = () => api.post("/projects/shop/launch", { agent: "claude" });
  for (let batch = 0; batch < 21; batch++) await Promise.all(Array.from({ length: 50 }, launch));
  const dialog = page.getByRole("dialog");

  await page.goto(`/tasks?user=${admin.email}`);
  await button(page, "Revoke tasks").click();
  await expect(dialog).toContainText("There are 1,050 tasks. Listed and searched here are the newest 1,000 tasks");
  await inspect(page, "revocation-past-one-page");
  await button(dialog, "Revoke 1,050 tasks").click();
  await expect(dialog).toContainText("Revoked 1,050 tasks");
  expect(await api.get("/tasks?status=active")).toHaveProperty("items", []);
});

test("a search goes on past the 50,000 tasks that one request looks at", async ({ page, api, loadout }) => {
  test.setTimeout(300_000);
  await api.post("/projects", { name: "shop" });
  await api.post("/projects/shop/launch", { agent: "claude", label: "the oldest" });
  await launchMany(loadout.url, await api.post<Schema<"Token">>("/tokens", { name: "many" }), 50_100);
  expect(await api.get("/tasks?q=oldest")).toEqual({ items: [], nextCursor: expect.any(String) });

  await page.goto("/tasks?q=oldest");
  await expect(page.locator("tbody tr")).toHaveText([/^the oldest/]);
  await expect(button(page, "Show more")).toBeHidden();
  await inspect(page, "search-past-one-window");
  await field(page, "Search tasks").fill("no such task");
  await expect(page.getByText("No tasks match")).toBeVisible();
  await expect(button(page, "Show more")).toBeHidden();
});

/** Goes around Playwright's own client and fetch, which take many times as long for each request. */
async function launchMany(url: string, { token }: Schema<"Token">, count: number) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  let left = count;
  const keepLaunching = async () => {
    while (left-- > 0) {
      const launch = request(`${url}/api/v1/projects/shop/launch`, { method: "POST", headers });
      const [reply] = await once(launch.end('{"agent": "claude"}'), "response");
      if (reply.statusCode >= 300) throw new Error(`A launch answered ${reply.statusCode}.`);
      await once(reply.resume(), "end");
    }
  };
  await Promise.all(Array.from({ length: 32 }, keepLaunching));
}
