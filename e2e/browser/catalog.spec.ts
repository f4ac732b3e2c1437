import type { Schema } from "./support/api";
import { button, expect, field, inspect, test } from "./support/fixtures";
import { memoryServer } from "./support/loadout";

test.use({ serve: { env: { MEMORY_TOKEN: "from-the-host" } } });

test("a platform server is registered, reviewed, trusted and tested", async ({ page, api }) => {
  const dialog = page.getByRole("dialog");
  await page.goto("/");
  await page.getByRole("navigation", { name: "Platform" }).getByRole("link", { name: "MCPs" }).click();
  await expect(page.getByText("No platform servers yet")).toBeVisible();
  await inspect(page, "catalog-empty");

  await test.step("add the logical ID, agent families, command and environment rows", async () => {
    await button(page, "Add server").click();
    await field(dialog, "Server Name").fill("memory");
    await field(dialog, "Claude").check();
    await dialog.getByText("stdio", { exact: true }).click();
    await field(dialog, "Command").fill(process.execPath);
    for (const arg of [memoryServer, "My Tools"]) {
      await button(dialog, "Add argument").click();
      await page.keyboard.insertText(arg);
    }
    await button(dialog, "Add variable").click();
    await page.keyboard.insertText("API_TOKEN");
    await field(dialog, "Value").pressSequentially("env:M");
    await page.keyboard.insertText("EMORY_TOKEN");
    await expect(dialog.getByRole("radio", { name: "Host variable" })).toBeChecked();
    await expect(dialog.getByRole("radio", { name: "Secret" })).toHaveCount(0);
    await inspect(page, "server-form-stdio");
    await button(dialog, "Save").click();
  });

  await test.step("untrusted, it is visible but cannot be tested", async () => {
    await expect(page.getByText("This server is untrusted")).toBeVisible();
    await expect(button(page, "Test connection")).toBeDisabled();
    expect(await api.get("/mcp-servers/memory")).toMatchObject({
      enabled: false,
      agents: ["claude"],
      args: [memoryServer, "My Tools"],
      env: [{ name: "API_TOKEN", value: "env:MEMORY_TOKEN" }],
    });
  });

  await test.step("trust and enable it, and test the connection", async () => {
    await button(page, "Trust and enable").click();
    await expect(dialog).toContainText("run in tasks, unconfined");
    await button(dialog, "Trust and enable").click();
    await button(page, "Test connection").click();
    await expect(page.getByText(/Connected in \d/)).toBeVisible({ timeout: 30_000 });
    await expect(page.getByRole("table", { name: "tools" })).toContainText("read_graph");
    await inspect(page, "server-stdio");
  });

  await test.step("an edit ends the trust, and only what was reviewed can be trusted", async () => {
    await button(page, "Edit").click();
    await field(dialog, "Argument 2").fill("--verbose");
    await button(dialog, "Save").click();
    await button(page, "Review and trust").click();
    await expect(dialog.getByRole("deletion")).toContainText("My Tools");
    await expect(dialog.getByRole("insertion")).toContainText("--verbose");
    await inspect(page, "trust-review");

    const server = await api.get<Schema<"Server">>("/mcp-servers/memory");
    await api.put("/mcp-servers/memory", { ...server, command: "something-else" });
    await button(dialog, "Trust").click();
    await expect(dialog.getByRole("alert")).toContainText("changed the definition while you were reviewing");
    expect(await api.get("/mcp-servers/memory")).toMatchObject({ trusted: false });
    await button(dialog, "Review the new definition").click();
    await expect(dialog).toContainText("something-else");
    await button(dialog, "Trust").click();
    await expect(button(page, "Withdraw trust")).toBeVisible();
  });

  await test.step("a bearer token env and an Authorization header are refused together", async () => {
    await page.goto("/mcps");
    await button(page, "Add server").click();
    await field(dialog, "Server Name").fill("wiki");
    await dialog.getByText("sse (legacy)").click();
    await field(dialog, "URL").fill("https://wiki.example.com/sse");
    await field(dialog, "Bearer token env").fill("env:WIKI_TOKEN");
    await button(dialog, "Add header").click();
    await field(dialog, "Name").fill("authorization");
    await field(dialog, "Value").fill("x");
    await button(dialog, "Save and trust").click();
    await expect(field(dialog, "Bearer token env")).toHaveAccessibleDescription(/keep one/);
    await button(dialog, "Remove header 1").click();
    await button(dialog, "Save and trust").click();
    await expect(button(page, "Withdraw trust")).toBeVisible();
  });

  await test.step("its page follows a rename", async () => {
    await button(page, "Edit").click();
    await field(dialog, "Server Name").fill("old-wiki");
    await button(dialog, "Save").click();
    await expect(page).toHaveURL("/mcps/old-wiki");
    await page.getByRole("main").getByRole("link", { name: "MCPs" }).click();
    await expect(page.getByRole("row", { name: /wiki/ })).toContainText("sse · legacy");
  });
});
