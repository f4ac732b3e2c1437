import { button, choose, expect, field, test } from "./support/fixtures";
import { launch } from "./support/shop";

const markup = "<img src=x onerror=alert(1)>";

test("events read as sentences with diffs, and markup stays text wherever it shows", async ({ page, api }) => {
  await api.post("/projects", { name: "shop" });
  const server = { name: "github", url: "https://old.example.com/mcp" };
  await api.post("/projects/shop/mcp-servers", server);
  await api.put("/projects/shop/mcp-servers/github", { ...server, description: markup });
  await launch(api, { label: markup });
  const flow = `name: ${markup}\nnodes: [{id: "${markup}", type: "${markup}"}]`;
  await api.post("/packages", {
    files: { "package.yaml": "name: review\nflows: [{id: pr, path: pr.yaml}]", "pr.yaml": flow },
  });
  const rows = page.locator("tbody tr");

  await page.goto("/packages/review");
  await expect(page.getByRole("heading", { name: markup })).toBeVisible();
  await expect(page.getByRole("group", { name: `Node ${markup}` })).toContainText(markup);
  await page.getByRole("link", { name: "Audit" }).click();
  await expect(rows.nth(1)).toContainText(`admin@example.com launched task ${markup}`);
  await page.getByRole("link", { name: markup }).click();
  await expect(page.getByRole("heading", { name: markup })).toBeVisible();
  await page.goBack();

  await choose(field(page, "Project"), "shop");
  await choose(field(page, "Kind"), "Servers");
  await expect(rows).toHaveText([/changed server github/, /created server github/]);
  await field(page, "Since").fill("2999-01-01");
  await expect(page.getByText("No events match")).toBeVisible();
  await field(page, "Since").clear();
  await rows.first().locator("summary").click();
  await expect(page.locator("ins")).toHaveText(`After: ${markup}`);
  await button(page, "Only this action").click();
  await expect(page).toHaveURL("/audit?project=shop&action=server.update");
  await expect(rows).toHaveCount(1);
  await expect(page.locator("main img")).toHaveCount(0);
});
