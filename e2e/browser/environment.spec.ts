import type { Schema } from "./support/api";
import { button, choose, expect, field, goAhead, inspect, test } from "./support/fixtures";
import { environment } from "./support/shop";

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("an environment's servers are added, edited and removed as chips", async ({ page, api, upstream }) => {
  await api.put(`${environment}/secrets/kubeconfig`, { value: "apiVersion: v1", type: "file" });
  await api.put(`${environment}/secrets/npm_token`, { value: "npm-1", availableFor: ["build"] });
  upstream.authorization = "Bearer ab$cd==";
  await page.goto("/");
  await page.getByRole("link", { name: "Environments" }).click();
  const dialog = page.getByRole("dialog");

  await test.step("define the credential as a secret with Tasks in Available For", async () => {
    await page.getByRole("link", { name: "Secrets" }).click();
    await button(page, "Add secret").click();
    await field(dialog, "Name").fill("tracker_token");
    await field(dialog, "Value").first().fill("ab$cd==\n");
    await expect(dialog.getByRole("group", { name: "Available For" }).getByLabel("Tasks")).toBeChecked();
    await inspect(page, "secret-form");
    await button(dialog, "Save").click();
    await expect(page.getByRole("row", { name: /tracker_token/ })).toContainText("Shared, version 1");
  });

  await test.step("click + and add a header that names it", async () => {
    await page.getByRole("link", { name: "Overview" }).click();
    await button(page, "Add MCP server").click();
    await button(dialog, "Add header").click();
    await field(dialog, "Name").fill("Authorization");
    await field(dialog, "Value").fill("Bearer typed-in");
    // The warning does not wait for the name, the URL or another row.
    await button(dialog, "Add header").click();
    await expect(dialog.getByRole("group", { name: "header 1" }).getByRole("status")).toContainText("credential");
    await button(dialog, "Remove header 2").click();
    await field(dialog, "Server Name").fill("tracker");
    await field(dialog, "Description").fill("Issues");
    await field(dialog, "URL").fill(upstream.url);
    await dialog.getByText("Secret", { exact: true }).click();
    await field(dialog, "Prefix").fill("Bearer");
    await dialog.getByPlaceholder("Select a secret").click();
    await expect(page.getByRole("option")).toHaveText(["tracker_token"]);
    await page.getByRole("option").click();
    await button(dialog, "Add the space").click();
    await expect(dialog).toContainText("Bearer ••••••••");
    await inspect(page, "server-form");
    await button(dialog, "Save").click();
    await goAhead(page, `will be sent to ${new URL(upstream.url).origin}`);
  });

  await test.step("the server gets the prefix and the secret", async () => {
    await button(page.getByRole("table"), "Test connection").click();
    await expect(dialog).toContainText("Connected in");
    await button(dialog, "Done").click();
  });

  const chips = page.getByRole("region", { name: "MCP Servers" });
  await test.step("click the chip to edit, and turn Enabled off", async () => {
    await button(chips, "tracker").click();
    await dialog.getByRole("switch", { name: "Enabled" }).uncheck();
    await expect(dialog).toContainText("No other server takes over");
    await button(dialog, "Save").click();
    await expect(button(chips, "tracker disabled")).toBeVisible();
    expect(await api.get(`${environment}/mcp-servers/tracker`)).toMatchObject({
      enabled: false,
      description: "Issues",
      headers: [{ name: "Authorization", secret: "tracker_token", prefix: "Bearer " }],
    });
  });

  await test.step("click × to remove, and learn what takes over", async () => {
    await api.post("/projects/shop/mcp-servers", { name: "tracker", url: upstream.url });
    await button(chips, "Remove tracker").click();
    await expect(dialog).toContainText("The project server tracker takes over");
    await button(dialog, "Remove").click();
    await expect(chips).toContainText("None yet");
  });

  await test.step("use that shared server instead", async () => {
    await button(page, "Use a shared server").click();
    await choose(field(dialog, "Required MCPs"), /tracker.*Ready/);

    await button(dialog, "Save").click();
    await expect(button(page, "tracker project, required")).toBeVisible();
  });
});

test("a secret's new destination waits for approval, and for its personal owner", async ({ page, api, upstream }) => {
  const server = { name: "tracker", url: upstream.url, headers: [{ name: "X-Key", secret: "key" }] };
  await api.put(`${environment}/secrets/key`, { value: "shared-value" });
  await api.post(`${environment}/mcp-servers`, server);
  await page.goto(`${environment}/secrets`);
  const dialog = page.getByRole("dialog");

  await button(page, "Add secret").click();
  await field(dialog, "Name").fill("key");
  await field(dialog, "Value").first().fill("would overwrite");
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("there is already a secret key");
  await button(dialog, "Cancel").click();

  await button(page, "Delete key").click();
  await expect(dialog.getByRole("alert")).toContainText("tracker");
  await expect(button(dialog, "Delete")).toBeDisabled();
  await button(dialog, "Cancel").click();

  await button(page, "My value of key").click();
  await field(dialog, "Value").fill("my-value");
  await button(dialog, "Save").click();
  await expect(page.getByText("Mine is set")).toBeVisible();

  await api.put(`${environment}/secrets/key`, { destinations: [] });
  await api.put(`${environment}/secrets/key/personal`, { destinations: [] });
  await page.goto(environment);
  await page.getByRole("link", { name: "Review the destination" }).click();
  const { origin } = new URL(upstream.url);
  await inspect(page, "secrets-pending");
  await button(page, `Approve ${origin}`).click();
  await button(page, `Confirm ${origin}`).click();
  await expect(page.getByText(/Waits for approval|Send your own value/)).toHaveCount(0);

  await api.post<Schema<"TestResult">>(`${environment}/mcp-servers/tracker/test`);
  expect(upstream.lastHeaders["x-key"]).toBe("my-value");
  expect(await page.content()).not.toMatch(/my-value|shared-value/);
});

test("a file secret keeps its bytes, and a file that is not text is refused", async ({ page, api }) => {
  const content = "\ufeffkey: é\r\nother: 2\r\n";
  await page.goto(`${environment}/secrets`);
  await button(page, "Add secret").click();
  await field(page, "Name").fill("npmrc");
  await field(page, "File").check();
  await field(page, "Build").check();
  await field(page, "Expose as variable").fill("NPMRC");
  const upload = (buffer: Buffer) =>
    page.locator("input[type=file]").setInputFiles({ name: "npmrc", mimeType: "text/plain", buffer });
  await upload(Buffer.from([0xff, 0xfe, 0x00]));
  await expect(page.getByText("npmrc is not UTF-8 text")).toBeVisible();
  await upload(Buffer.from(content));
  await expect(page.getByText("npmrc is not UTF-8 text")).toBeHidden();
  await button(page, "Save").click();
  await goAhead(page, "will be sent to the task itself");
  await expect(page.getByRole("row", { name: /npmrc/ })).toContainText("Tasks, Build");
  expect(await api.post(`${environment}/build-secrets`)).toMatchObject({ secrets: [{ type: "file", value: content }] });
});

test("environments and projects are created, edited and deleted", async ({ page, api }) => {
  await page.goto(environment);
  const dialog = page.getByRole("dialog");
  await button(page, "New environment").click();
  await field(dialog, "Name").fill("staging");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("staging");

  await page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name: "Settings" }).click();
  await choose(field(page, "Default agent"), "Codex");
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await api.get("/projects/shop/environments/staging")).toMatchObject({ defaultAgent: "codex" });
  await button(page, "Delete environment").click();
  await field(dialog, "Type staging to confirm").fill("staging");
  await button(dialog, "Delete").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("default");

  await page.getByRole("navigation", { name: "Project" }).getByRole("link", { name: "Settings" }).click();
  await field(page, "Allowed host variables").fill("SHOP_*");
  await page.keyboard.press("Enter");
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await api.get("/projects/shop")).toMatchObject({ allowedHostEnv: ["SHOP_*"] });
  await inspect(page, "project-settings");
  await button(page, "Delete project").click();
  await field(dialog, "Type shop to confirm").fill("shop");
  await button(dialog, "Delete").click();
  await expect(page.getByRole("heading", { name: "Welcome to Loadout" })).toBeVisible();
});
