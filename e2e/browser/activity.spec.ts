import type { Page } from "@playwright/test";
import { connectAgent } from "./support/agent";
import type { Api, Schema } from "./support/api";
import { admin, button, choose, expect, field, inspectWithPhone, signIn, test } from "./support/fixtures";
import { setTextSize } from "./support/layout";
import type { Loadout } from "./support/loadout";
import { environment } from "./support/shop";

const markup = "<img src=x onerror=alert(1)>";

/** Launches a task that calls some tools, and waits until the log has them. */
async function callTools(api: Api, loadout: Loadout, launch: Schema<"LaunchRequest">, tools: string[]) {
  const task = await api.post<Schema<"Task">>("/projects/shop/launch", { agent: "claude", ...launch });
  const client = await connectAgent(loadout, task, "tracker");
  // A refusal is a call too.
  await Promise.allSettled(tools.map((name) => client.callTool({ name })));
  await client.close();
  await expect
    .poll(async () => (await api.get<Schema<"CallResults">>(`/calls?task=${task.id}`)).items)
    .toHaveLength(tools.length);
}

const chart = (page: Page, name: string) => page.getByRole("figure", { name, exact: true });
const rows = (page: Page, table: string) => page.getByRole("table", { name: table }).locator("tbody tr");

test.describe("with a server", () => {
  test.beforeEach(async ({ api, upstream }) => {
    await api.post("/projects", { name: "shop" });
    const tools = [{ name: "search_issues" }, { name: "create_issue" }];
    await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url, tools });
  });

  test("a bar leads to its calls, with their reasons and their task", async ({ page, api, loadout }) => {
    await page.goto("/");
    await page.getByRole("link", { name: "Activity", exact: true }).click();
    await expect(page.getByText("No calls in this period")).toBeVisible();
    await inspectWithPhone(page, "activity-empty");

    await callTools(api, loadout, { label: "Triage" }, ["search_issues", "search_issues", "create_issue", markup]);
    await page.goto(`${environment}/servers/tracker`);
    await page.getByRole("link", { name: "See its activity" }).click();
    await expect(page).toHaveURL("/activity?project=shop&environment=default&server=tracker&period=24h&by=tool");
    await expect(rows(page, "totals")).toHaveCount(3);
    await expect(rows(page, "totals").first()).toContainText("search_issues2");

    await chart(page, "Errors").locator(".recharts-bar-rectangle path").click();
    await expect(page.getByRole("searchbox", { name: "Tool" })).toHaveValue(markup);
    await expect(rows(page, "calls")).toHaveText([/onerror.*Refusedtool_not_allowed/]);
    await expect(page.locator("main img")).toHaveCount(0);
    await rows(page, "calls").getByRole("link").click();
    await expect(page.getByRole("heading", { name: "Triage" })).toBeVisible();
    await page.getByRole("link", { name: "Tool calls" }).click();
    await expect(rows(page, "calls").filter({ hasText: markup })).toContainText("tool_not_allowed");
  });

  test("a developer sees only the calls of their own tasks", async ({ page, api, loadout }) => {
    const developer = await api.addUser("developer", { project: "shop" });
    await callTools(api, loadout, {}, ["create_issue", "create_issue"]);
    await callTools(api, loadout, { user: developer.email }, ["search_issues"]);
    await page.goto("/activity?by=user");
    await expect(rows(page, "totals")).toHaveText([/admin@example.com2/, /developer@example.com1/]);

    await signIn(page, developer);
    await page.reload();
    await expect(rows(page, "totals")).toHaveText([/developer@example.com1/]);
    await page.getByRole("link", { name: "Calls", exact: true }).click();
    await expect(rows(page, "calls")).toHaveText([/search_issues/]);
    await field(page, "User's email").fill("admin@example.com");
    await expect(page.getByText("No calls match")).toBeVisible();
  });
});

test.describe("in the demo, west of Greenwich", () => {
  test.use({ serve: { args: ["--demo"] }, timezoneId: "America/Los_Angeles", account: null });
  test.beforeEach(async ({ page }) => {
    await signIn(page, admin);
  });

  test("the keyboard and the pointer reach just the calls that a chart counts", async ({ page, api }) => {
    test.slow();
    await page.goto("/activity");
    await choose(field(page, "Period"), "Last 30 days");
    await expect(page).toHaveURL("/activity?period=30d");
    await expect(chart(page, "Calls").getByRole("application")).toBeVisible();
    await inspectWithPhone(page, "activity-month");

    await page.getByRole("radiogroup", { name: "Group by" }).getByText("Tool").click();
    await expect(rows(page, "totals").last()).toContainText("All others");
    await chart(page, "Errors").getByRole("application").focus();
    for (let day = 0; day < 10; day++) await page.keyboard.press("ArrowRight");
    await expect(chart(page, "Errors").getByRole("status")).toContainText("(UTC)");
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/\/activity\/calls/);
    const { total } = await api.get<Schema<"Activity">>(
      `/activity?since=${new Date(Date.now() - 30 * 86_400_000).toISOString()}`,
    );
    expect(new URL(page.url()).searchParams.get("since")).toBe(total.buckets[10]?.time);
    await expect(rows(page, "calls")).toHaveCount(total.buckets[10]?.errors ?? Number.NaN);
    await inspectWithPhone(page, "activity-calls");

    await page.goBack();
    await chart(page, "Mean latency").locator("circle").last().click();
    await expect(rows(page, "calls").first()).toBeVisible();
    await page.goBack();
    await page.getByRole("link", { name: /^Errors of run_query/ }).click();
    await expect(rows(page, "calls").first()).toContainText("run_query");
    await button(page, "Export").click();
    await expect(page.getByRole("dialog")).toContainText("--tool run_query --outcome error,refused,failed --since");
  });

  test("a chart's labels grow with the text, and stay inside it", async ({ page }) => {
    await setTextSize(page, 2);
    await page.goto("/activity");
    const calls = chart(page, "Calls");
    const labels = calls.locator("svg text");
    await expect(labels.first()).toHaveCSS("font-size", "24px");
    const frame = await calls.boundingBox();
    for (const label of await labels.all())
      expect((await label.boundingBox())?.x).toBeGreaterThanOrEqual(frame?.x ?? Number.NaN);
  });

  test("the list of tasks keeps both the days that bound it", async ({ page, api }) => {
    const { items } = await api.get<{ items: Schema<"Task">[] }>("/tasks?limit=1000");
    const dayOf = ({ createdAt }: Schema<"Task">) =>
      new Date(createdAt).toLocaleDateString("sv", { timeZone: "America/Los_Angeles" });
    const days = items.map(dayOf);
    const day = days[Math.floor(days.length / 2)] ?? "";
    await page.goto("/tasks");
    await field(page, "Since").fill(day);
    await field(page, "Until").fill(day);
    await expect(rows(page, "tasks")).toHaveCount(days.filter((other) => other === day).length);
    await inspectWithPhone(page, "tasks-of-a-day");
  });
});
