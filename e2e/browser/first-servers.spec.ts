import { button, expect, field, inspectWithPhone, signIn, test } from "./support/fixtures";
import { memoryServer } from "./support/loadout";
import { environment, launch, listedTools, project } from "./support/shop";

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("a URL and a token are all that a remote server takes", async ({ page, api, loadout, upstream }) => {
  upstream.authorization = "Bearer first-token";
  const dialog = page.getByRole("dialog");
  await page.goto(environment);
  await button(page, "Add a server").click();
  await field(dialog, "Server Name").fill("tracker");
  await field(dialog, "URL").fill(upstream.url);
  await expect(dialog).not.toContainText(/Bearer token env|Agent families|Delivery|trust/);
  await inspectWithPhone(page, "first-server");
  await button(dialog, "Connect").click();

  await button(dialog, "Add a credential").click();
  await field(dialog, "Token or API key").fill("first-token");
  await button(dialog, "Save").click();
  await expect(dialog.getByText("search_issues")).toBeVisible();
  expect(await listedTools(api, loadout)).toContain("search_issues");
});

test.describe("where loopback is a private address", () => {
  test.use({ serve: { env: { LOADOUT_ALLOWED_NETWORKS: "none" } } });

  test("Connect stops for a review, and then goes on", async ({ page, upstream }) => {
    const dialog = page.getByRole("dialog");
    await page.goto(environment);
    await button(page, "Add a server").click();
    await field(dialog, "Server Name").fill("tracker");
    await field(dialog, "URL").fill(upstream.url);
    await button(dialog, "Connect").click();
    await expect(dialog).toContainText("Review tracker");
    expect(upstream.lastTarget).toBe("");
    await button(dialog, "Trust").click();
    await expect(dialog.getByText("search_issues")).toBeVisible();
  });
});

test("a pasted command is hosted from the overview, and tasks get it", async ({ page, api, loadout }) => {
  const dialog = page.getByRole("dialog");
  await page.goto(environment);
  await button(page, "Add a server").click();
  await dialog.getByText("stdio", { exact: true }).click();
  await dialog.getByText("Hosted", { exact: true }).click();
  await field(dialog, "Command").fill(`'${process.execPath}' "${memoryServer}"`);
  await inspectWithPhone(page, "pasted-command");
  await button(dialog, "Split into arguments").click();
  await expect(field(dialog, "Argument 1")).toHaveValue(memoryServer);

  await field(dialog, "Server Name").fill("no spaces");
  await button(dialog, "Save and trust").click();
  await expect(field(dialog, "Server Name")).toHaveAccessibleDescription(/^must be 1 to 64/);
  expect(await api.get(environment)).toMatchObject({ additional: [] });
  await field(dialog, "Server Name").fill("memory");
  await button(dialog, "Save and trust").click();

  await expect(page.getByRole("row", { name: "memory" })).toContainText("Ready");
  expect(await listedTools(api, loadout, "memory")).toContain("read_graph");
});

test("a command is not offered to someone who manages only the environment", async ({ page, api }) => {
  await signIn(page, await api.addUser("environment-admin", { project: "shop", environment: "default" }));
  await page.goto(environment);
  await button(page, "Add MCP server").click();
  await expect(page.getByRole("radiogroup", { name: "Transport" })).toHaveText("httpsse (legacy)");
});

test("a project's server that nothing asks for says so, and is put to use", async ({ page, api, upstream }) => {
  await api.post(`${project}/mcp-servers`, { name: "tracker", url: upstream.url });
  await page.goto(`${project}/mcps/servers/tracker`);
  await button(page, "Use it in default").click();
  await expect(page.getByRole("table", { name: "uses" })).toContainText("default");
  await expect(page.getByText("No environment uses it yet")).toBeHidden();
  expect(await launch(api)).toMatchObject({ snapshot: { servers: [{ ref: "tracker" }] } });
});
