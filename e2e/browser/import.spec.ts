import { button, expect, field, inspect, type Schema, test } from "./support/fixtures";

const environment = "/projects/shop/environments/default";

test("a dropped file is reviewed and saved, with its credential as a secret", async ({ page, api, upstream }) => {
  await api.post("/projects", { name: "shop" });
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
  upstream.authorization = "Bearer ab$cd==";
  const content = JSON.stringify({
    mcpServers: {
      tracker: { type: "http", url: upstream.url, headers: { Authorization: upstream.authorization } },
      "My Files": { command: "files-mcp", args: ["--dir", "/opt/My Tools", ""], cwd: "/opt" },
      unwanted: { type: "http", url: "https://mcp.example.com/mcp" },
    },
  });
  await page.goto(environment);
  await page.getByRole("link", { name: "Import", exact: true }).click();

  await page.getByRole("textbox").fill('{\n  "mcpServers": {"a": }\n}');
  await button(page, "Review").click();
  await expect(page.getByRole("alert")).toContainText(":2:23");
  await inspect(page, "import-source");

  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([`\ufeff${text}`], ".mcp.json"));
    return transfer;
  }, content);
  await page.getByRole("textbox").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("group", { name: "My Files" })).toContainText("cwd");
  await field(page, "unwanted").uncheck();
  await button(page, "Save 2 servers").click();

  const tracker = page.getByRole("group", { name: "tracker" });
  await expect(tracker.getByRole("alert")).toContainText("already exists");
  expect(await api.get(`${environment}/secrets`)).toMatchObject({ items: [] });
  await inspect(page, "import-review");
  await button(tracker, "Edit").click();
  await field(page, "Server Name").fill("issues");
  await button(page, "Apply").click();
  await button(page, "Save 1 server").click();
  await expect(page.getByText("Saved 2 servers")).toBeVisible();

  expect(JSON.stringify(await api.get(`${environment}/mcp-servers`))).not.toMatch(/ab\$cd|unwanted/);
  expect(await api.post(`${environment}/mcp-servers/issues/test`)).toMatchObject({ ok: true });
  const { items } = await api.get<Schema<"ServerPage">>("/projects/shop/mcp-servers");
  expect(items).toMatchObject([{ args: ["--dir", "/opt/My Tools", ""], trusted: false }]);
  await page.getByRole("link", { name: "Done" }).click();
  await expect(page.getByRole("region", { name: "Shared servers" })).toContainText(items[0]?.name ?? "");
});
