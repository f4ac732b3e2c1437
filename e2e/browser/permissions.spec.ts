import { button, expect, field, inspect, signIn, test } from "./support/fixtures";
import { environment } from "./support/shop";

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

test("each narrow permission lands on what it is for", async ({ page, api }) => {
  async function land(permission: string) {
    const role = permission.replace(":", "-");
    await api.post("/roles", { name: role, permissions: [permission] });
    await signIn(page, await api.addUser(role, { project: "shop", environment: "production" }));
    await page.goto("/projects/shop");
  }
  const offered = page.getByRole("navigation", { name: "Project" }).getByRole("link");

  await land("environments:secrets");
  await expect(page).toHaveURL("/projects/shop/environments/production/secrets");
  await expect(button(page, "Add secret")).toBeEnabled();
  await expect(offered).toHaveText(["Environments", "Settings"]);
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("link", { name: "Manage secrets and their destinations" })).toBeVisible();
  await inspect(page, "overview-secrets-only");

  await land("tasks:create");
  await expect(page.getByRole("heading", { name: "Run an agent" })).toBeVisible();
  await expect(offered).toHaveText(["Environments", "MCPs", "Settings"]);

  await land("environments:build");
  await expect(page.getByRole("region", { name: "What you can do" })).toContainText("loadout exec --build");
  await page.goto("/audit");
  await expect(
    page.getByText("This needs the audit:view or projects:admin permission. Ask a global admin."),
  ).toBeVisible();
});

test("a remedy is a button for those who can apply it, and tells the others whom to ask", async ({
  page,
  api,
  upstream,
}) => {
  const needing = (secret: string) => ({ url: upstream.url, headers: [{ name: "X-Key", secret }] });
  await api.put(`${environment}/secrets/own_key`, {});
  await api.post("/projects/shop/mcp-servers", { name: "personal", ...needing("own_key") });
  await api.post("/projects/shop/mcp-servers", { name: "shared", ...needing("team_key") });
  await api.post("/projects/shop/mcp-servers", { name: "local", transport: "stdio", command: "local" });
  await api.put(environment, { name: "default", additional: ["personal", "shared", "local", "unbound"] });
  const row = (ref: string) =>
    page.getByRole("row").filter({ has: page.getByRole("link", { name: ref, exact: true }) });

  await signIn(page, await api.addUser("developer", { project: "shop" }));
  await page.goto("/projects/shop/mcps");
  await expect(row("shared")).toContainText("Ask an admin of the environment to add the secret team_key.");
  await expect(row("local")).toContainText("Ask a global admin to review and trust the server.");
  await expect(row("unbound")).toContainText("Ask an admin of the project to choose a target.");
  await inspect(page, "whom-to-ask");
  await row("personal").getByRole("link", { name: "Set my value" }).click();
  await expect(page.getByRole("dialog")).toContainText("own_key");

  await signIn(page, await api.addUser("environment-admin", { project: "shop", environment: "default" }));
  await page.goto("/projects/shop/mcps");
  await row("shared").getByRole("link", { name: "Add the secret" }).click();
  await expect(field(page.getByRole("dialog"), "Name")).toHaveValue("team_key");
});
