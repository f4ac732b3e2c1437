import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Schema } from "./support/api";
import { button, choose, expect, field, inspect, signIn, test } from "./support/fixtures";
import { editor, flowPath, node, review, tab } from "./support/studio";

test("a package goes from nothing, through the editor, to a launch", async ({ page, api, upstream }) => {
  const headers = [{ name: "X-Team", value: "our-own-value" }];
  await api.addTrustedServer("/mcp-servers", { name: "github", url: upstream.url, headers });
  await api.post("/projects", { name: "shop" });
  const dialog = page.getByRole("dialog");
  const addNode = async (id: string) => {
    await button(page, "Add node").click();
    await field(dialog, "Node ID").fill(id);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("heading", { name: id })).toBeVisible();
  };

  await page.goto("/packages");
  await expect(page.getByText("No packages yet")).toBeVisible();
  await button(page, "New package").click();
  await button(dialog, "Start editing").click();
  await expect(field(dialog, "Name")).toHaveAttribute("aria-invalid", "true");
  await field(dialog, "Name").fill("review");
  await field(dialog, "First flow").fill("pr");
  await button(dialog, "Start editing").click();
  await addNode("analyse");
  await field(page, "Required MCPs").click();
  await page.getByRole("group", { name: "Platform" }).getByRole("option", { name: "github Ready · automatic" }).click();
  await field(page, "Additional MCPs").pressSequentially("docs jira ");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("list", { name: "Readiness in shop" })).toContainText("No server is named jira.");
  await addNode("report");
  await node(page, "report").locator(".source").dragTo(node(page, "analyse").locator(".target"));
  await field(dialog, "On outcome").fill("again");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("report to analyse on again")).toBeAttached();
  await node(page, "analyse").click();
  await inspect(page, "studio-node");

  await tab(page, "Package MCPs").click();
  await field(page.getByRole("region", { name: "Requirements" }), "Required MCPs").pressSequentially("github ");
  await page.keyboard.press("Escape");
  await button(page, "Add template").click();
  await choose(field(dialog, "Prefill from a platform server"), "github");
  await expect(field(dialog, "URL")).toHaveValue(upstream.url);
  await button(dialog, "Add").click();
  await expect(dialog.getByRole("alert").last()).toContainText("already has a requirement or a template named github");
  await field(dialog, "Server Name").fill("docs");
  await button(dialog, "Add").click();
  await expect(page.getByRole("row", { name: "docs" })).toContainText("Not published");

  await button(page, "Publish").click();
  await button(dialog, "Publish").click();
  await expect(page.getByText("Published review 1.0.0")).toBeVisible();
  await expect(page.getByRole("row", { name: "docs" })).toContainText("Untrusted");
  await inspect(page, "studio-mcps");
  expect(await api.get("/packages/review/versions/1.0.0")).toMatchObject({
    requirements: ["github"],
    templates: [{ name: "docs", headers: [{ name: "X-Team", value: "env:X_TEAM" }] }],
    flows: [
      {
        nodes: [
          { id: "analyse", required: ["github"], additional: ["docs", "jira"], transitions: { success: "report" } },
          { id: "report", transitions: { again: "analyse" } },
        ],
      },
    ],
  });

  await tab(page, "Flows").click();
  await button(page, "Back to the flow's settings").click();
  await button(page, "Attach this version").click();
  await button(dialog, "Attach").click();
  await page.getByRole("link", { name: "Launch this flow" }).click();
  await expect(page.getByText("Claude gets 1 MCP server, and goes without 2.")).toBeVisible();
  await button(page, "Launch").click();
  await button(dialog, "Open the task").click();
  await expect(page.getByRole("region", { name: "Nodes" })).toContainText("analysegithub");
});

test("a draft keeps comments, shows errors on their lines and outlasts a reload", async ({ page, api }) => {
  await api.post("/packages", { files: review });
  await page.goto("/packages/review");
  await node(page, "report").focus();
  await page.keyboard.press("Enter");
  await button(page, "Remove node").click();
  await expect(node(page, "report")).toHaveCount(0);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(node(page, "report")).toHaveCount(1);
  await expect(button(page, "Publish")).toBeDisabled();
  await node(page, "analyse").click();
  await field(page, "Additional MCPs").click();
  await field(page, "Additional MCPs").pressSequentially("no/good ");
  await expect(page.getByRole("alert")).toContainText("must be 1 to 64 letters");
  await expect(field(page, "Additional MCPs")).toHaveAccessibleDescription(/must be 1 to 64 letters/);
  await field(page, "Additional MCPs").pressSequentially("docs ");
  await expect(page.getByText("Draft, kept in this browser")).toBeVisible();

  await tab(page, "YAML").click();
  await button(page, flowPath).click();
  const yaml = editor(page, flowPath);
  const edited = review[flowPath].replace("large\n", "large\n      mcps: [docs]\n");
  await expect(yaml.locator(".cm-line")).toHaveText(edited.split("\n"));
  await yaml.press("ControlOrMeta+a");
  await page.keyboard.insertText(edited.replace("[docs]", "{requierd: [docs]}"));
  await expect(page.getByText("1 error")).toBeVisible();
  await page.reload();
  await expect(yaml.locator(".cm-line").nth(4).locator(".cm-errorMessage")).toContainText("requierd");
  await expect(yaml).toHaveAttribute("aria-invalid", "true");
  await expect(button(page, "Publish")).toBeDisabled();
  await page.getByRole("list", { name: "Errors" }).getByRole("button").click();
  await inspect(page, "studio-yaml");
  for (const _ of "requierd") await page.keyboard.press("Delete");
  await page.keyboard.type("required");
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();

  // Someone else takes the version that the dialog suggests.
  await button(page, "Publish").click();
  await api.post("/packages", { files: { "package.yaml": "name: review\nversion: 1.0.1\n" } });
  await button(page.getByRole("dialog"), "Publish").click();
  await expect(page.getByRole("alert")).toContainText("already published with other contents");
  await expect(page.getByText("Version 1.0.1 is newer")).toBeVisible();
  await field(page, "New version").fill("1.1.0");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Published review 1.1.0")).toBeVisible();
  const { files } = await api.get<Schema<"PackageFiles">>("/packages/review/versions/1.1.0/files");
  expect(files[flowPath]).toBe(edited.replace("[docs]", "{required: [docs]}"));

  await tab(page, "Versions").click();
  await button(page, "Delete version 1.0.1").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.locator("tbody tr")).toHaveText([/^1.1.0/, /^1.0.0/]);
});

test("an uploaded flow of 500 nodes can be edited, and a viewer can only read it", async ({ page, api }, testInfo) => {
  const nodes = Array.from({ length: 500 }, (_, at) => `  - {id: n${at}, transitions: {ok: n${at + 1}, stop: n499}}\n`);
  const folder = testInfo.outputPath("review");
  const upload = { ...review, [flowPath]: `nodes:\n${nodes.join("")}`, ".env": "TOKEN=x", "logo.png": "\0" };
  for (const [path, content] of Object.entries(upload)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  await page.goto("/packages");
  await button(page, "Upload a folder").click();
  await field(page, "Folder").setInputFiles(folder);
  await expect(page.getByRole("dialog")).toContainText(".env, logo.png (not UTF-8 text)");
  await button(page, "Publish").click();

  await expect(node(page, "n0")).toBeInViewport();
  const { files } = await api.get<Schema<"PackageFiles">>("/packages/review/versions/1.0.0/files");
  expect(Object.keys(files).sort()).toEqual([flowPath, "package.yaml"]);
  await field(page, "Go to node").fill("n321");
  await page.getByRole("option", { name: "n321" }).click();
  await expect(node(page, "n321")).toBeInViewport();
  expect(await page.locator(".react-flow__node").count()).toBeLessThan(20);
  await field(page, "Enabled").click();
  await expect(node(page, "n321")).toContainText("disabled");
  await expect(page.getByText("Draft, kept in this browser")).toBeVisible();

  await signIn(page, await api.addUser("viewer"));
  await page.reload();
  await expect(page.getByText("This needs the packages:manage permission.")).toBeVisible();
  await expect(field(page, "Enabled")).toBeChecked();
  await expect(field(page, "Required MCPs")).toBeDisabled();
  await expect(button(page, "Add node")).toBeDisabled();
  await tab(page, "YAML").click();
  await button(page, "package.yaml").click();
  await editor(page, "package.yaml").press("x");
  await expect(editor(page, "package.yaml")).toHaveAttribute("aria-readonly", "true");
  await expect(editor(page, "package.yaml")).toContainText(/^name: review/);
  await expect(button(page, "Remove package.yaml")).toBeDisabled();
});

test("two tabs share a draft, and one that cannot be stored says so", async ({ page, context, api }) => {
  await api.post("/packages", { files: review });
  const other = await context.newPage();
  await other.goto("/packages/review/yaml");
  await expect(editor(other, "package.yaml")).toBeVisible();
  await page.goto("/packages/review");
  await button(page, "Add flow").click();
  await field(page, "Flow ID").fill("audit");
  await page.keyboard.press("Enter");
  await expect(page.getByText("No nodes yet")).toBeVisible();
  await expect(editor(other, "package.yaml")).toContainText("flows/audit");
  await button(other, "Discard").click();
  await button(other.getByRole("dialog"), "Discard").click();
  await other.close();
  await expect(node(page, "analyse")).toBeVisible();

  await page.evaluate(() => {
    for (let size = 2 ** 23, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(String(key), "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await button(page, "Remove flow").click();
  await expect(page.getByRole("alert")).toContainText("no room to keep your draft");
  await page.getByRole("link", { name: "Flow Studio" }).first().click();
  await page.getByRole("link", { name: "Continue review" }).click();
  await expect(page.getByText("No flows yet")).toBeVisible();
  const question = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await (await question).dismiss();
});
