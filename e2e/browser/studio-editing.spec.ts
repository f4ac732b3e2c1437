import type { Page } from "@playwright/test";
import type { Schema } from "./support/api";
import { button, choose, expect, field, inspect, test } from "./support/fixtures";
import { draftFiles, editor, flowPath, node, review, tab } from "./support/studio";

/** Lets the next request to a path reach the server, and loses its reply. */
function loseReply(page: Page, path: string) {
  return page.route(
    `**/api/v1${path}`,
    async (route) => {
      await route.fetch();
      await route.abort("connectionrefused");
    },
    { times: 1 },
  );
}

test("the editor keeps line endings, searches a large file, and lets the keyboard go", async ({ page, api }) => {
  const manifest = "name: review\r\nversion: 1.0.0\r\nowner:\n  team: a";
  const long = Array.from({ length: 50_000 }, (_, at) => `Line ${at}.`).join("\n");
  await api.post("/packages", { files: { "package.yaml": manifest, "long.md": long } });
  await page.goto("/packages/review");
  await expect(page.getByText("No flows yet")).toBeVisible();
  const hasEditorStyles = () => page.evaluate(() => document.head.textContent.includes(".cm-content"));
  expect(await hasEditorStyles()).toBe(false);

  await tab(page, "YAML").click();
  await editor(page, "package.yaml").press("ControlOrMeta+End");
  expect(await hasEditorStyles()).toBe(true);
  await page.keyboard.press("Enter");
  await page.keyboard.type("room: b");
  await expect.poll(async () => (await draftFiles(page))?.["package.yaml"]).toBe(`${manifest}\r\n  room: b`);
  await page.keyboard.press("Shift+Tab");
  await expect(button(page, "Remove package.yaml")).toBeFocused();
  await button(page, "Undo").click();
  await expect(editor(page, "package.yaml")).not.toContainText("room");
  expect(await draftFiles(page)).toBeUndefined();

  await button(page, "long.md").click();
  await editor(page, "long.md").press("ControlOrMeta+f");
  await page.keyboard.type("Line 43210.");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Line 43210.", { exact: true })).toBeInViewport();
  expect(await page.locator(".cm-line").count()).toBeLessThan(500);
});

test("undo takes back only its own tab's edit", async ({ page, context, api }) => {
  await api.post("/packages", { files: review });
  const other = await context.newPage();
  await other.goto(`/packages/review/yaml?file=${flowPath}`);
  const yaml = editor(other, flowPath);
  await page.goto("/packages/review?node=report");
  await field(page, "Enabled").click();
  await expect(yaml).toContainText("enabled: false");
  await yaml.press("ControlOrMeta+Home");
  await other.keyboard.insertText("name: Theirs\n");
  await button(page, "Back to the flow's settings").click();
  await expect(page.getByRole("heading", { name: "Theirs" })).toBeVisible();

  await button(page, "Undo").click();
  await expect(yaml).not.toContainText("enabled: false");
  expect((await draftFiles(other))?.[flowPath]).toBe(`name: Theirs\n${review[flowPath]}`);
  await button(page, "Redo").click();
  await expect(yaml).toContainText("enabled: false");
  await yaml.press("ControlOrMeta+z");
  await expect(page.getByRole("heading", { name: "pr", exact: true })).toBeVisible();
  await expect(node(page, "report")).toContainText("disabled");

  await test.step("an edit that the other tab has built on stays", async () => {
    await yaml.press("ControlOrMeta+End");
    await other.keyboard.insertText("    type: theirs\n");
    await expect(node(page, "report")).toContainText("theirs");
    await button(page, "Undo").click();
    await expect(page.getByRole("alert")).toContainText(`Another tab has changed the same part of ${flowPath}`);
    await expect(node(page, "report")).toContainText("theirs · disabled");
  });

  await test.step("an edit that is on its way does not overwrite the other tab", async () => {
    const held = new Promise<() => Promise<void>>((resolve) => {
      void page.route("**/package-drafts", (route) => resolve(() => route.continue()), { times: 1 });
    });
    await node(page, "analyse").click();
    await field(page, "Enabled").click();
    const release = await held;
    await yaml.press("ControlOrMeta+End");
    await other.keyboard.insertText("  - id: late\n");
    await expect(node(page, "late")).toBeAttached();
    await release();
    await expect.poll(async () => (await draftFiles(page))?.[flowPath]?.match(/enabled: false|late/g)).toHaveLength(3);
  });
  await other.close();
});

test("a lost network is named, and an edit or a version that is retried counts once", async ({ page, api }) => {
  const notes = { "a.md": "", "b.md": "", "c.md": "" };
  await api.post("/packages", { files: { ...review, ...notes } });
  await api.post("/packages", { files: { "package.yaml": "name: review\nversion: 1.1.0\n" } });
  const dialog = page.getByRole("dialog");
  await page.goto("/packages/review?version=1.0.0");
  await button(page, "Add node").click();
  await field(dialog, "Node ID").fill("fix");
  await loseReply(page, "/package-drafts");
  await button(dialog, "Add").click();
  await expect(dialog.getByRole("alert")).toContainText("could not be reached");
  await button(dialog, "Add").click();
  await expect(node(page, "fix")).toHaveCount(1);

  await tab(page, "YAML").click();
  await button(page, "a.md").click();
  await button(page, "Remove a.md").dblclick();
  await expect(page.getByRole("navigation", { name: "Files" }).getByText(/\.(md|yaml)$/)).toHaveCount(4);
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();

  await button(page, "b.md").click();
  await page.route("**/package-drafts", (route) => route.abort("connectionrefused"));
  await editor(page, "b.md").fill("Notes");
  await expect(page.getByText("Not checked", { exact: true })).toBeVisible();
  await button(page, "Publish").hover();
  await expect(page.getByRole("tooltip")).toContainText(
    "Your draft has not been checked. Loadout could not be reached",
  );
  await inspect(page, "studio-offline");
  await page.unroute("**/package-drafts");
  await button(page, "Try again").click();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();

  await button(page, "Publish").click();
  await loseReply(page, "/packages");
  await button(dialog, "Publish").click();
  await expect(dialog.getByRole("alert")).toContainText("could not be reached");
  await button(dialog, "Publish").click();
  await expect(page.getByText("Published review 1.0.1")).toBeVisible();
  await tab(page, "Versions").click();
  await expect(page.locator("tbody tr")).toHaveText([/^1.1.0Newest/, /^1.0.1/, /^1.0.0/]);
  await button(page, "History").click();
  await expect(page.getByRole("row", { name: "published" })).toHaveCount(3);
  await page.getByRole("link", { name: "Flow Studio" }).first().click();
  await expect(page.getByRole("row", { name: "3 versions" })).toContainText("1.1.0");
});

test("a prefilled template shows its pins, and its readiness is the API's", async ({ page, api, upstream }) => {
  const pin = (name: string, digit: string) => ({ name, digest: `sha256:${digit.repeat(64)}` });
  const server = { name: "github", url: upstream.url, tools: [pin("search", "1"), pin("read", "2")] };
  await api.post("/mcp-servers", server);
  await api.post("/projects", { name: "shop" });
  await api.post("/packages", { files: review });
  const dialog = page.getByRole("dialog");
  const prefill = () => choose(field(dialog, "Prefill from a platform server"), "github");
  await page.goto("/packages/review/mcps");
  await button(page, "Add template").click();
  await prefill();
  await expect(field(dialog, "Pin search")).toBeChecked();
  await expect(dialog).toContainText("It copied 2 pins");
  await field(dialog, "Pin read").uncheck();
  await field(dialog, "Server Name").fill("forge");
  await inspect(page, "studio-pins");
  await button(dialog, "Add").click();
  await button(page, "Edit forge").click();
  await expect(field(dialog, "Pin search")).toBeChecked();
  await expect(field(dialog, "Pin read")).not.toBeChecked();

  await api.put("/mcp-servers/github", { ...server, tools: [pin("search", "3")] });
  await prefill();
  await expect(field(dialog, "Pin read")).toHaveCount(0);
  await button(dialog, "Apply").click();
  await expect(dialog).toHaveCount(0);

  await tab(page, "Flows").click();
  await node(page, "report").click();
  await field(page.getByRole("region", { name: "Node settings" }), "Required MCPs").pressSequentially("forge ");
  const readiness = page.getByRole("list", { name: "Readiness in shop" });
  await expect(readiness).toContainText("forge is not trusted. Publish your draft");
  await button(page, "Publish").click();
  await button(dialog, "Publish").click();
  await expect(page.getByText("Published review 1.0.1")).toBeVisible();
  const path = "/packages/review/versions/1.0.1/mcp-servers/forge";
  const { tools, digest } = await api.get<Schema<"Server">>(path);
  expect(tools).toEqual([pin("search", "3")]);
  await api.put(`${path}/trust`, { digest });
  await page.reload();
  await expect(readiness).toHaveText("forgeReady · automatic");
});

test("the ref picker suggests as you type, refuses a bad ref, and keeps a ref once", async ({ page, api }) => {
  await api.post("/mcp-servers", { name: "slack", url: "https://slack.example.com/mcp" });
  await api.post("/projects", { name: "shop" });
  await page.goto("/projects/shop/environments/default");
  await button(page, "Use a shared server").click();
  const dialog = page.getByRole("dialog");
  const [required, additional] = [field(dialog, "Required MCPs"), field(dialog, "Additional MCPs")];
  await additional.pressSequentially("sla");
  await expect(page.getByRole("option", { name: "slack" })).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("listbox")).toBeHidden();

  await required.pressSequentially("github GitHub ");
  await additional.pressSequentially("GITHUB my/ref.x ");
  await button(dialog, "Save").click();
  await expect(additional).toHaveAccessibleDescription(/must be 1 to 64 letters/);
  await additional.press("Backspace");
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  expect(await api.get("/projects/shop/environments/default")).toMatchObject({
    required: [],
    additional: ["slack", "GITHUB"],
  });
});
