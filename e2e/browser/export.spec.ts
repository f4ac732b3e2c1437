import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import type { Schema } from "./support/api";
import { button, expect, inspectWithPhone, test } from "./support/fixtures";

async function download(page: Page, filename: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, `Download ${filename}`).click()]);
  expect(file.suggestedFilename()).toBe(filename);
  return readFile(await file.path(), "utf8");
}

test("a project's file and the platform's are downloaded as the API writes them", async ({ page, api }) => {
  const exported = async (path: string) => (await api.get<Schema<"Export">>(path)).content;
  const headers = [{ name: "Authorization", value: "Bearer typed-in-plain-0123456789" }];
  await api.post("/projects", { name: "shop", description: "Café" });
  await api.post("/projects/shop/mcp-servers", { name: "tracker", url: "https://mcp.example.com/mcp", headers });
  await api.post("/mcp-servers", { name: "docs", url: "https://docs.example.com/mcp" });

  await page.goto("/projects/shop/settings");
  await button(page, "Export").click();
  await expect(page.getByRole("dialog").getByRole("status")).toContainText("redacted");
  await inspectWithPhone(page, "export");
  const project = await download(page, "loadout.yaml");
  expect(project).toContain("project: shop\n");
  expect(project).toBe(await exported("/projects/shop/configuration"));

  await page.goto("/mcps");
  await button(page, "Export").click();
  const platform = await download(page, "platform.yaml");
  expect(platform).toContain("docs.example.com");
  expect(platform).toBe(await exported("/configuration"));
});
