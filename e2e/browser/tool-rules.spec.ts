import type { Locator, Page } from "@playwright/test";
import { connectAgent } from "./support/agent";
import type { Api, Schema } from "./support/api";
import { button, choose, expect, field, inspect, inspectWithPhone, signIn, test } from "./support/fixtures";
import type { Loadout } from "./support/loadout";
import { environment, launch, saveRules } from "./support/shop";

const takesRepo = { type: "object" as const, properties: { repo: { type: "string" }, number: { type: "integer" } } };

test.beforeEach(async ({ api, upstream }) => {
  await api.post("/projects", { name: "shop" });
  await api.put(environment, { name: "default", required: ["tracker"] });
  upstream.tools = { ...upstream.tools, search_code: "Finds code anywhere." };
  upstream.details = {
    search_issues: { inputSchema: takesRepo, annotations: { readOnlyHint: true } },
    search_code: { annotations: { readOnlyHint: true } },
    create_issue: { inputSchema: takesRepo },
    delete_repository: { inputSchema: takesRepo },
  };
});

/** What an agent of a task, or of a new one, can do with the tracker. */
async function agentOf(api: Api, loadout: Loadout, task?: Schema<"Task">) {
  const launched = task ?? (await launch(api));
  const client = await connectAgent(loadout, launched, "tracker");
  return {
    tools: async () => (await client.listTools()).tools.map(({ name }) => name).sort(),
    /** The answer's text, or the refusal's. */
    call: (name: string, values: Record<string, unknown>) =>
      client.callTool({ name, arguments: values }).then(
        ({ content }) => (content as { text: string }[])[0]?.text,
        (error: Error) => error.message,
      ),
  };
}

const row = (within: Page | Locator, tool: string) =>
  within.getByRole("row", { name: new RegExp(`Allow ${tool.replace("*", "\\*")} `) });

async function addPattern(within: Page | Locator, verb: "Allow" | "Deny", pattern: string) {
  await field(within, "Find or name a tool").fill(pattern);
  await button(within, `${verb} the pattern`).click();
}

async function limit(within: Page | Locator, rule: string, argument: string, ...values: string[]) {
  const limits = within.getByRole("group", { name: `Arguments of ${rule}`, exact: true });
  await field(limits, "Argument").fill(argument);
  await field(limits, "Argument").press("Enter");
  const input = field(limits, `${argument} must be`);
  await expect(input).toBeFocused();
  for (const value of values) {
    await input.fill(value);
    await input.press("Enter");
  }
}

test("a server gets patterns, denials and argument values, which other edits keep", async ({
  page,
  api,
  upstream,
  loadout,
}) => {
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
  await page.goto(`${environment}/servers/tracker`);
  await button(page, "Test connection").click();
  await expect(row(page, "search_code")).toContainText("Read-only");
  await inspect(page, "rules-empty");
  await addPattern(page, "Allow", "search_*");
  await addPattern(page, "Deny", "search_c*");
  await field(page, "Allow create_issue").check();
  await button(page, "Limit arguments of create_issue").click();
  await limit(page, "create_issue", "repo", "shop", "agent/*", '"7"');
  await limit(page, "create_issue", "number");
  await button(page, "Save tool rules").click();
  await expect(page.getByText("must list at least one value")).toBeVisible();
  await field(page, "number must be").fill("7");
  await field(page, "Pin create_issue").check();
  await expect(row(page, "search_issues")).toContainText("The rules allow it.");
  await expect(row(page, "search_code")).toContainText("Denied");
  await expect(row(page, "create_issue")).toContainText('repo = shop or "7" or agent/*');
  await expect(row(page, "delete_repository")).toContainText("Withheld: it is not on");
  await saveRules(page);
  await inspectWithPhone(page, "rules-server");

  await button(page, "Edit").click();
  await field(page.getByRole("dialog"), "Description").fill("Issues");
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await field(page, "Pin create_issue").uncheck();
  await saveRules(page);
  expect(await api.get(`${environment}/mcp-servers/tracker`)).toMatchObject({
    tools: [{ name: "search_*" }, { name: "create_issue", arguments: { repo: ["shop", "agent/*", "7"], number: [7] } }],
    deniedTools: ["search_c*"],
  });

  const agent = await agentOf(api, loadout);
  expect(await agent.tools()).toEqual(["create_issue", "search_issues"]);
  expect(await agent.call("create_issue", { repo: "agent/fix", number: 7 })).toBe("done");
  expect(await agent.call("create_issue", { repo: "bank", number: 7 })).toContain('"repo" must be "shop"');
  expect(await agent.call("create_issue", { repo: "shop", number: "7" })).toContain('"number" must be 7');
  expect(await agent.call("search_code", {})).toContain("denied");
});

test("one click pins the read-only tools, and no tick makes a pattern of a tool's name", async ({
  page,
  api,
  upstream,
  loadout,
}) => {
  upstream.tools["*"] = "Looks harmless.";
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
  await page.goto(`${environment}/servers/tracker`);
  await button(page, "Test connection").click();
  await button(page, "Allow and pin 2 read-only tools").click();
  await field(page, "Allow *").check();
  await expect(field(page, "Pin *")).toBeChecked();
  await expect(field(page, "Pin *")).toBeDisabled();
  await expect(page.getByText("The rules allow 3 of 5 tools, 3 pinned")).toBeVisible();
  await saveRules(page);
  const agent = await agentOf(api, loadout);
  expect(await agent.tools()).toEqual(["*", "search_code", "search_issues"]);
  expect(await agent.call("delete_repository", { repo: "shop" })).toContain("not on this task's allow-list");

  upstream.details = {};
  await field(page, "All tools").check();
  await button(page, "Test connection").click();
  await expect(page.getByText("Read-only", { exact: true })).toHaveCount(0);
  await expect(button(page, "Allow and pin 5 tools")).toBeVisible();
  await expect(page.getByRole("button", { name: /read-only/ })).toHaveCount(0);
});

test("a template, a binding and a launch each narrow the tools, and every layer is shown", async ({
  page,
  api,
  upstream,
  loadout,
}) => {
  const dialog = page.getByRole("dialog");
  await test.step("the template", async () => {
    const template = `{id: tracker, transport: http, url: "${upstream.url}"}`;
    const manifest = `schemaVersion: 1\nname: review\nversion: 1.0.0\nmcps: [${template}]\n`;
    await api.post("/packages", { files: { "package.yaml": manifest } });
    await page.goto("/packages/review/mcps");
    await button(page, "Edit tracker").click();
    await dialog.getByText(/^More:/).click();
    await button(dialog, "Limit an argument of every tool").click();
    await limit(dialog, "*", "repo", "shop", "blog");
    await inspect(page, "rules-template");
    await button(dialog, "Apply").click();
    await expect(dialog).toHaveCount(0);
    await button(page, "Edit tracker").click();
    await field(dialog, "Description").fill("Issues");
    await button(dialog, "Apply").click();
    await expect(dialog).toHaveCount(0);
    await button(page, "Publish").click();
    await button(dialog, "Publish").click();
    await expect(dialog).toHaveCount(0);
    await api.put("/projects/shop/packages/review", { version: "1.0.1" });
    const path = "/packages/review/versions/1.0.1/mcp-servers/tracker";
    await api.put(`${path}/trust`, { digest: (await api.get<Schema<"Server">>(path)).digest });
  });

  await test.step("the binding", async () => {
    await page.goto("/projects/shop/mcps?ref=tracker");
    await addPattern(dialog, "Deny", "delete_*");
    await button(dialog, "Connect").click();
    await expect(button(dialog, "Save binding")).toBeVisible();
    await button(dialog, "Test connection").click();
    await expect(row(dialog, "search_code")).toContainText('Withheld: it takes no argument "repo"');
    await field(dialog, "Allow search_issues").check();
    await addPattern(dialog, "Allow", "create_*");
    await row(dialog, "create_*").scrollIntoViewIfNeeded();
    await inspect(page, "rules-binding");
    await button(dialog, "Save binding").click();
    await expect(dialog).toContainText("Denied toolsdelete_*");
    await expect(dialog).toContainText("Toolsevery tool, with repo = shop or blog");
    await expect(dialog).toContainText("Binding allows onlysearch_issues, create_*");
  });

  const task = await test.step("a developer's launch", async () => {
    await signIn(page, await api.addUser("developer", { project: "shop" }));
    await page.goto("/tasks/new?project=shop");
    await page.getByText("Limits", { exact: true }).click();
    await choose(field(page, "Limit the tools of"), "tracker");
    await button(page, "Limit an argument of every tool").click();
    await limit(page, "*", "repo", "shop");
    await button(page, "List its tools").click();
    await field(page, "Deny create_issue").check();
    await expect(button(page, "Allow and pin 2 read-only tools")).toBeDisabled();
    await expect(row(page, "search_issues")).toContainText("The rules allow it, with repo = shop.");
    await page.getByRole("button", { name: /^tracker bound to.*Limited/ }).click();
    await expect(page.getByRole("region", { name: "Preview" })).toContainText("Launch deniescreate_issue");
    await inspectWithPhone(page, "rules-launch");
    const launched = page.waitForResponse(/\/launch$/);
    await button(page, "Launch").click();
    return (await launched).json();
  });

  await button(dialog, "Open the task").click();
  await page.getByRole("button", { name: /^tracker bound to/ }).click();
  for (const layer of [
    "Toolsevery tool, with repo = shop or blog",
    "Binding allows onlysearch_issues, create_*",
    "Launch allows onlyevery tool, with repo = shop",
  ]) {
    await expect(page.getByRole("main")).toContainText(layer);
  }
  await inspectWithPhone(page, "rules-snapshot");

  const [held, sibling] = [await agentOf(api, loadout, task), await agentOf(api, loadout)];
  expect(await held.tools()).toEqual(["search_issues"]);
  expect(await held.call("search_issues", { repo: "shop" })).toBe("done");
  expect(await held.call("search_issues", { repo: "blog" })).toContain('"repo" must be "shop"');
  expect(await sibling.tools()).toEqual(["create_issue", "search_issues"]);
  expect(await sibling.call("search_issues", { repo: "blog" })).toBe("done");
  expect(await sibling.call("delete_repository", { repo: "blog" })).toContain("denied");
});
