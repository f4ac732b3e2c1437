import type { Schema } from "./support/api";
import { button, choose, expect, field, goAhead, inspect, test } from "./support/fixtures";
import { launch } from "./support/shop";

const files = {
  "package.yaml":
    "schemaVersion: 1\nname: review\nversion: 1.0.0\nflows: [{id: pr, path: pr.yaml}]\nmcps: [{id: github}]\n",
  "pr.yaml": "schemaVersion: 1\nname: pr\nnodes:\n  - id: analyse\n    settings: {mcps: [docs]}\n",
};

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("a requirement is bound, overlaid and tested until it is ready", async ({ page, api, upstream }) => {
  upstream.authorization = "Bearer shop-token";
  await api.post("/packages", { files });
  await api.addTrustedServer("/mcp-servers", {
    name: "github-enterprise",
    url: upstream.url,
    bearerTokenEnv: "env:GITHUB_TOKEN",
    headers: [{ name: "X-Team", value: "core" }],
  });
  await page.goto("/");
  await page.getByRole("navigation", { name: "Project" }).getByRole("link", { name: "MCPs" }).click();
  await expect(page.getByText("Nothing asks for an MCP yet")).toBeVisible();

  await test.step("an attached package's requirements join the ledger", async () => {
    await page.getByRole("link", { name: "Packages" }).click();
    await button(page, "Attach package").click();
    await choose(field(page, "Package"), "review");
    await expect(field(page, "pr")).toBeChecked();
    await button(page, "Attach").click();
    await goAhead(page, "A launch with the package review needs github.");
    await expect(page.getByRole("row", { name: /review/ })).toContainText("1.0.0");
    await inspect(page, "project-packages");
    await page.getByRole("link", { name: "Ledger" }).click();
  });

  const row = page.getByRole("row", { name: /^github/ });
  const drawer = page.getByRole("dialog", { name: /^github/ });
  await test.step("choose a target and connect the binding", async () => {
    await expect(row).toContainText("Unbound");
    await row.getByRole("link", { name: "Choose a target" }).click();
    await choose(field(drawer, "Target"), /github-enterprise/);
    await button(drawer, "Connect").click();
    await expect(row).toContainText("GITHUB_TOKEN");
    await inspect(page, "ref-not-ready");
  });

  await test.step("add an overlay, with a secret made on the spot", async () => {
    await button(drawer, "Override X-Team").click();
    await field(drawer, "Value").fill("shop");
    await page.keyboard.press("Escape");
    await button(page, "Keep editing").click();
    await button(drawer, "Override Authorization").click();
    await button(drawer, "New secret").click();
    const secret = page.getByRole("dialog", { name: "Add secret" });
    await field(secret, "Name").fill("github_token");
    await field(secret, "Value").first().fill("shop-token");
    await button(secret, "Save").click();
    await expect(secret).toBeHidden();
    await button(drawer, "Save binding").click();
    await goAhead(page, "The secret github_token of shop/default will be sent to");
    await expect(drawer).toContainText("replaces");
  });

  await test.step("test in the project's context, narrow the tools, and see it turn ready", async () => {
    await button(drawer, "Test connection").click();
    await expect(drawer).toContainText("Connected in");
    expect(upstream.lastHeaders["x-team"]).toBe("shop");
    await field(drawer, "Allow search_issues").check();
    await button(drawer, "Save binding").click();
    await expect(drawer).toContainText("Toolssearch_issues");
    await expect(row).toContainText("Ready · bound");
    await inspect(page, "ref-ready");
  });

  await test.step("an opt-out keeps the overlay for the next Connect", async () => {
    await button(drawer, "Opt out").click();
    await page.keyboard.press("Escape");
    await expect(button(drawer, "Opt out")).toBeFocused();
    await page.keyboard.press("Enter");
    const optOut = page.getByRole("dialog", { name: "Opt out of github?" });
    await expect(optOut).toContainText("Launches will be refused");
    await button(optOut, "Opt out").click();
    await expect(drawer).toContainText("opts the project out");
    await button(drawer, "Connect").click();
    await expect(row).toContainText("Ready · bound");
    const { snapshot } = await api.post<Schema<"Task">>("/projects/shop/launch", {
      agent: "claude",
      flow: "review/pr",
    });
    expect(snapshot).toMatchObject({
      servers: [{ ref: "github", name: "github-enterprise" }],
      withheld: [{ ref: "docs" }],
    });
    await button(drawer, "Close").click();
  });

  await test.step("a ref that nothing provides cannot be connected without a target", async () => {
    await button(page, "Add binding").click();
    await field(page, "Ref").fill("my/ref.x");
    await page.keyboard.press("Enter");
    await expect(field(page, "Ref")).toHaveAccessibleDescription(/must be 1 to 64 letters/);
    await field(page, "Ref").fill("tickets");
    await page.keyboard.press("Enter");
    await button(page, "Connect").click();
    await expect(field(page, "Target")).toHaveAccessibleDescription(/needs a target/);
  });
});

test("a profile's refs join the ledger, and each reason leads to its remedy", async ({ page, api, upstream }) => {
  await api.post("/mcp-servers", { name: "wiki", transport: "sse", url: upstream.url, enabled: true });
  await api.post("/projects/shop/mcp-servers", {
    name: "tracker",
    url: upstream.url,
    headers: [{ name: "X-Key", secret: "tracker_key" }],
  });
  const dialog = page.getByRole("dialog");
  await page.goto("/profiles");
  await button(page, "Add profile").click();
  await field(dialog, "Name").fill("reviewer");
  await field(dialog, "Required MCPs").fill("tracker");
  await page.keyboard.press("Enter");
  await choose(field(dialog, "Additional MCPs"), "wiki");
  await field(dialog, "Description").fill("Reads pull requests");
  await button(dialog, "Save").click();
  await expect(page.getByRole("row", { name: /reviewer/ })).toContainText("trackerwiki");
  await inspect(page, "profiles");

  await page.goto("/projects/shop/mcps/profiles");
  await button(page, "Attach").click();
  await goAhead(page, "A launch with the profile reviewer needs tracker.");
  await expect(button(page, "Detach")).toBeVisible();
  await page.getByRole("link", { name: "Ledger" }).click();

  await page.getByRole("link", { name: "Add the secret" }).click();
  await expect(field(dialog, "Name")).toHaveValue("tracker_key");
  await field(dialog, "Value").first().fill("k");
  await button(dialog, "Save").click();
  await goAhead(page, "The secret tracker_key of shop/default will be sent to");
  await expect(dialog).toBeHidden();
  await page.goBack();
  const tracker = page.getByRole("row", { name: /^tracker/ });
  await expect(tracker).toContainText("Ready · automatic");

  // The same remedy asks for the user's own value when the secret has no shared one.
  await api.put("/projects/shop/environments/default/secrets/tracker_key", { removeValue: true });
  await page.reload();
  await page.getByRole("link", { name: "Add the secret" }).click();
  await field(page.getByRole("dialog", { name: "My value of tracker_key" }), "Value").fill("mine");
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  await page.goBack();
  await expect(tracker).toContainText("Ready · automatic");

  await page.getByRole("link", { name: "Review and trust" }).click();
  await button(page, "Review and trust").click();
  await button(dialog, "Trust").click();
  await expect(page.getByRole("table", { name: "uses" })).toContainText("shop");
  await page.goBack();
  const wiki = page.getByRole("row", { name: /^wiki/ });
  await expect(wiki).toContainText("Ready");
  await choose(field(page, "Agent"), "Codex");
  await expect(wiki).toContainText("Not ready");
  await page.setViewportSize({ width: 820, height: 1100 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(820);
});

test("a ref that was opted out of, with no binding before, is connected again", async ({ page, api, upstream }) => {
  await api.addTrustedServer("/mcp-servers", { name: "tracker", url: upstream.url });
  await api.put("/projects/shop/environments/default", { name: "default", additional: ["tracker"] });
  await page.goto("/projects/shop/mcps?ref=tracker");
  const drawer = page.getByRole("dialog", { name: /^tracker/ });
  await button(drawer, "Opt out").click();
  await button(page.getByRole("dialog", { name: "Opt out of tracker?" }), "Opt out").click();
  await expect(drawer).toContainText("opts the project out");
  await button(drawer, "Connect").click();
  await expect(button(drawer, "Save binding")).toBeVisible();
  const { snapshot } = await launch(api);
  expect(snapshot?.servers).toMatchObject([{ ref: "tracker" }]);
});
