import { button, choose, expect, field, inspect, test } from "./support/fixtures";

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
