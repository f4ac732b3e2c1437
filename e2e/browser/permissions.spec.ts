import { button, expect, field, inspect, signIn, test } from "./support/fixtures";

const environment = "/projects/shop/environments/default";

test.use({ account: null });

test.beforeEach(async ({ api, upstream }) => {
  await api.post("/projects", { name: "shop" });
  await api.post("/projects", { name: "payroll" });
  await api.post("/projects/shop/environments", { name: "production" });
  await api.put(`${environment}/secrets/tracker_token`, { value: "t0ken" });
  await api.put(`${environment}/secrets/build_only`, { value: "t0ken", availableFor: ["build"] });
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
  await api.post("/mcp-servers", { name: "docs", url: upstream.url });
});

test("a viewer sees the configuration, and is told why each control is off", async ({ page, api }) => {
  await signIn(page, await api.addUser("viewer", { project: "shop" }));
  const controls = {
    "/": ["New project"],
    [environment]: ["Add MCP server", "Remove tracker", "Use a shared server", "New environment", "Test connection"],
    [`${environment}/secrets`]: [
      "Add secret",
      "Edit tracker_token",
      "Delete tracker_token",
      "My value of tracker_token",
    ],
    [`${environment}/servers/tracker`]: ["Edit", "Disable", "Remove", "Test connection"],
    "/projects/shop/mcps?ref=tracker": ["Add binding", "Connect", "Opt out"],
    "/projects/shop/settings": ["Save", "Delete project"],
    "/mcps/docs": ["Trust and enable", "Edit"],
  };
  for (const [path, names] of Object.entries(controls)) {
    await page.goto(path);
    for (const name of names) await expect(button(page, name), `${name} at ${path}`).toBeDisabled();
    await expect(page.getByRole("alert")).toHaveCount(0);
  }

  await page.goto("/projects/payroll");
  await expect(page.getByText("Not found")).toBeVisible();

  await page.goto(environment);
  await button(page, "Add MCP server").focus();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("tooltip")).toHaveText(
    "This needs the environments:mcp-servers permission. Ask an admin of the environment.",
  );
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("environments:mcp-servers alone manages that environment's servers and nothing else", async ({
  page,
  api,
  upstream,
}) => {
  await api.post("/roles", { name: "mcp-manager", permissions: ["environments:mcp-servers"] });
  await signIn(page, await api.addUser("mcp-manager", { project: "shop", environment: "default" }));
  const dialog = page.getByRole("dialog");
  await page.goto("/");
  await expect(page.getByRole("row")).toHaveCount(2);
  await page.getByRole("link", { name: "shop" }).click();

  await button(page.getByRole("table"), "Test connection").click();
  await expect(dialog).toContainText("Connected in");
  await button(dialog, "Done").click();
  await expect(button(page, "Use a shared server")).toBeDisabled();
  await expect(page.getByText("Run an agent")).toHaveCount(0);

  await button(page, "tracker").click();
  await expect(button(dialog, "Save and trust")).toHaveCount(0);
  await button(dialog, "Add header").click();
  await field(dialog, "Name").fill("X-Key");
  await dialog.getByText("Secret", { exact: true }).click();
  await expect(button(dialog, "New secret")).toBeDisabled();
  await dialog.getByPlaceholder("Select a secret").click();
  await page.getByRole("option", { name: "tracker_token" }).click();
  await expect(dialog.getByRole("status")).toContainText(new URL(upstream.url).origin);
  await button(dialog, "Save").click();
  await expect(button(page, "tracker not ready")).toBeVisible();
  await expect(page.getByRole("table")).toContainText("The secret tracker_token may not be sent to");
  await api.put(environment, { name: "default", additional: ["docs"] });
  await page.reload();
  await expect(page.getByRole("row", { name: /docs/ })).toContainText("Every server named docs is disabled");
  await inspect(page, "overview-manager");

  await page.getByRole("link", { name: "Secrets" }).click();
  await expect(page.getByRole("button", { name: /^Approve/ })).toBeDisabled();
  await expect(page.getByText("build_only")).toHaveCount(0);

  await page.goto("/projects/shop/environments/production");
  await expect(page.getByText("Not found")).toBeVisible();
});
