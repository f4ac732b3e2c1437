import { button, choose, expect, field, goAhead, inspect, test } from "./support/fixtures";
import { environment } from "./support/shop";

test("an unfinished overlay is warned of, and nothing is saved to find out", async ({ page, api, upstream }) => {
  await api.post("/projects", { name: "shop" });
  const headers = ["Authorization", "X-Api-Key"].map((name) => ({ name, value: "env:KEY" }));
  await api.post("/projects/shop/mcp-servers", { name: "tracker", url: upstream.url, headers });
  const writes: string[] = [];
  page.on("request", (request) => {
    if (request.method() !== "GET") writes.push(new URL(request.url()).pathname);
  });

  await page.goto("/projects/shop/mcps?ref=tracker");
  const drawer = page.getByRole("dialog");
  const slot = (position: number) => drawer.getByRole("group", { name: `header ${position}` });
  await button(drawer, "Override Authorization").click();
  await slot(1).getByText("Secret", { exact: true }).click();
  await button(drawer, "Override X-Api-Key").click();
  await slot(2).getByText("Literal", { exact: true }).click();
  await field(slot(2), "Value").fill("typed-in");
  await expect(slot(2).getByRole("status")).toContainText("looks like a credential");
  await inspect(page, "binding-warning");
  expect([...new Set(writes)]).toEqual(["/api/v1/projects/shop/bindings/tracker/warnings"]);
});

test("a second prefill replaces the first, and an unfinished template is warned of", async ({ page, api }) => {
  await api.post("/mcp-servers", { name: "slow", url: "https://slow.example.com", startupTimeoutSeconds: 90 });
  await api.post("/mcp-servers", { name: "quick", url: "https://quick.example.com" });
  await api.post("/packages", { files: { "package.yaml": "name: review\nversion: 1.0.0\n" } });
  await page.goto("/packages/review/mcps");
  const dialog = page.getByRole("dialog");
  await button(page, "Add template").click();
  await choose(field(dialog, "Prefill from a platform server"), "slow");
  await expect(field(dialog, "Startup timeout in seconds")).toHaveValue("90");
  await choose(field(dialog, "Prefill from a platform server"), "quick");
  await expect(field(dialog, "Server Name")).toHaveValue("quick");
  await expect(field(dialog, "Startup timeout in seconds")).toHaveValue("");

  await field(dialog, "URL").fill("htt");
  await button(dialog, "Add header").click();
  await field(dialog, "Name").fill("X-Api-Key");
  await field(dialog, "Value").fill("typed-in");
  await expect(dialog.getByRole("group", { name: "header 1" }).getByRole("status")).toContainText("credential");
  await inspect(page, "template-warning");
});

for (const pasted of ["Bearer t0ken", "Authorization: Bearer t0ken"]) {
  test(`"${pasted}" in Get started is sent once`, async ({ page, api, upstream }) => {
    await api.post("/projects", { name: "shop" });
    await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
    await page.goto(environment);
    await button(page, "Add a credential").click();
    await field(page, "Token or API key").fill(pasted);
    await button(page, "Save").click();
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await api.post(`${environment}/mcp-servers/tracker/test`);
    expect(upstream.lastHeaders.authorization).toBe("Bearer t0ken");
  });
}

test("a value that its header cannot take is warned of before it is saved", async ({ page, api, upstream }) => {
  await api.post("/projects", { name: "shop" });
  await api.put(`${environment}/secrets/token`, { value: "t0ken" });
  const headers = [{ name: "Authorization", prefix: "Bearer ", secret: "token" }];
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url, headers });
  await page.goto(`${environment}/secrets`);
  const question = page.getByRole("dialog", { name: "Before you save" });

  await button(page, "Edit token").click();
  await field(page, "New value").fill("t0ken\nand more");
  await button(page, "Save").click();
  await expect(question).toContainText("line break");
  await inspect(page, "secret-warning");
  await button(question, "Go back").click();
  await button(page, "Cancel").click();
  expect(await api.get(`${environment}/secrets/token`)).toMatchObject({ version: 1 });

  await button(page, "My value of token").click();
  await field(page, "Value").fill("Bearer mine");
  await button(page, "Save").click();
  await goAhead(page, "Bearer");
  await expect(page.getByRole("row", { name: /Mine is set/ })).toContainText("Bearer");
  await inspect(page, "secrets-warning");
  await page.goto(environment);
  await expect(page.getByRole("region", { name: "Get started" }).getByRole("status")).toContainText("Bearer");
});

test("a test that passes shows what is amiss as a warning", async ({ page, api, upstream }) => {
  upstream.inputSchema = { type: "string" };
  await api.addTrustedServer("/mcp-servers", { name: "tracker", url: upstream.url });
  await page.goto("/mcps/tracker");
  await button(page, "Test connection").click();
  await expect(page.getByText(/Connected in/)).toBeVisible();
  await expect(page.getByRole("status").filter({ hasText: "inputSchema" })).toHaveAttribute("data-tone", "warn");
});
