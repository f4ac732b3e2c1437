import type { Page } from "@playwright/test";
import type { Schema } from "./support/api";
import { button, expect, field, goAhead, inspect, signIn, test } from "./support/fixtures";
import { environment } from "./support/shop";

const bearing = (url: string, token: string) => ({ type: "http", url, headers: { Authorization: `Bearer ${token}` } });

async function review(page: Page, mcpServers: object, search = "project=shop") {
  await page.goto(`/import?${search}`);
  await page.getByRole("textbox").fill(JSON.stringify({ mcpServers }));
  await button(page, "Review").click();
}

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("a dropped file is reviewed and saved, with its credential as a secret", async ({ page, api, upstream }) => {
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
  upstream.authorization = "Bearer ab$cd==";
  const content = JSON.stringify({
    mcpServers: {
      tracker: bearing(upstream.url, "ab$cd=="),
      "My Files": { command: "files-mcp", args: ["--dir", "/opt/My Tools", "", "redis://:hunter2@db"] },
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
  await field(page, "unwanted").uncheck();
  const tracker = page.getByRole("group", { name: "tracker" });
  await expect(tracker.getByRole("alert")).toContainText("already exists");
  await expect(button(page, "Save 2 servers")).toBeDisabled();
  await expect(page.getByRole("main")).not.toContainText(/hunter2|ab\$cd/);
  await inspect(page, "import-review");

  await button(tracker, "Edit").click();
  await field(page, "Server Name").fill("issues");
  await button(page, "Apply").click();
  await expect(tracker).toContainText("stored as the secret issues_authorization");
  await field(page, "Secret name for CONNECTION").fill("cache");
  await field(page, "Trust these servers").check();
  await button(page, "Save and trust 2 servers").click();
  await expect(page.getByText("Saved 2 servers")).toBeVisible();

  expect(JSON.stringify(await api.get(`${environment}/mcp-servers`))).not.toMatch(/ab\$cd|unwanted/);
  expect(await api.post(`${environment}/mcp-servers/issues/test`)).toMatchObject({ ok: true });
  const { items } = await api.get<Schema<"ServerPage">>("/projects/shop/mcp-servers");
  expect(items).toMatchObject([
    { args: ["--dir", "/opt/My Tools", "", "{CONNECTION}"], variables: [{ secret: "cache" }], trusted: true },
  ]);
  await page.getByRole("link", { name: "Done" }).click();
  await expect(page.getByRole("region", { name: "Shared servers" })).toContainText(items[0]?.name ?? "");
});

test("a token typed over an example is a secret, and one that is left waits", async ({ page, api, upstream }) => {
  upstream.authorization = "Bearer k7f3q9z2";
  await review(page, { typed: bearing(upstream.url, "YOUR_TOKEN"), left: bearing(upstream.url, "YOUR_TOKEN") });
  const typed = page.getByRole("group", { name: "typed" });
  await button(typed, "Edit").click();
  await page.getByRole("dialog").locator('input[value="Bearer YOUR_TOKEN"]').fill(upstream.authorization);
  await button(page, "Apply").click();
  await expect(field(typed, "Keep Authorization out of the definition")).toBeChecked();
  await button(page, "Save 2 servers").click();

  const left = page.getByRole("group", { name: "left" });
  await expect(left).toContainText("Not ready");
  await inspect(page, "import-saved");
  await button(left, "Set the value").click();
  await field(page, "Value").fill("k7f3q9z2");
  await button(page.getByRole("dialog"), "Save").click();
  await goAhead(page, "Your own value of left_authorization");
  await expect(left).not.toContainText("Not ready");
  expect(JSON.stringify(await api.get("/projects/shop/mcp-servers"))).not.toContain("k7f3q9z2");
  for (const name of ["typed", "left"]) {
    expect(await api.post(`/projects/shop/mcp-servers/${name}/test`)).toMatchObject({ ok: true });
  }
});

test("the page says what was saved in clear, and what was not saved", async ({ page }) => {
  await review(page, { docs: bearing("https://mcp.example.com/mcp", "k7f3q9z2") });
  await button(page, "Save 1 server").click();
  await expect(page.getByText("Saved 1 server")).toBeVisible();

  const servers = {
    docs: bearing("https://mcp.example.com/mcp", "n3w7k2q9"),
    plain: bearing("https://example.com", "p1a1n7x2"),
  };
  await button(page, "Import another file").click();
  await expect(page.getByRole("textbox")).toBeEmpty();
  await review(page, servers);
  const plain = page.getByRole("group", { name: "plain" });
  await field(plain, "Keep Authorization out of the definition").uncheck();
  await expect(plain).toContainText("stays as it is typed");
  await button(page, "Save 2 servers").click();
  await expect(page.getByText("Saved 2 servers")).toBeVisible();
  await expect(page.getByRole("group", { name: "docs" })).toContainText("The value of Authorization is not saved");
  await expect(plain).toContainText("looks like a credential");
  await inspect(page, "import-warnings");
});

for (const commits of [false, true]) {
  test(`an import that is cut off ${commits ? "after" : "before"} it commits is saved once`, async ({ page, api }) => {
    const secrets = async () => (await api.get<Schema<"SecretPage">>(`${environment}/secrets`)).items.length;
    await review(page, { docs: bearing("https://mcp.example.com/mcp", "k7f3q9z2") });
    await page.route(
      "**/imports",
      async (route) => {
        if (commits) await route.fetch();
        await route.abort("connectionrefused");
      },
      { times: 1 },
    );
    await button(page, "Save 1 server").click();
    await expect(page.getByText("It is safe to save again")).toBeVisible();
    expect(await secrets()).toBe(commits ? 1 : 0);
    await button(page, "Save 1 server").click();
    await expect(page.getByText("Saved 1 server")).toBeVisible();
    expect(await secrets()).toBe(1);
  });
}

test("an import that is refused as it is saved leaves no secret, and is saved once corrected", async ({
  page,
  api,
}) => {
  const secrets = async () => (await api.get<Schema<"SecretPage">>(`${environment}/secrets`)).items.length;
  await review(page, {
    docs: bearing("https://mcp.example.com/mcp", "k7f3q9z2"),
    wiki: { url: "https://example.com" },
  });
  await expect(page.getByRole("group", { name: "docs" })).toContainText("stored as the secret");
  await page.route(
    "**/imports",
    async (route) => {
      await api.post("/projects/shop/mcp-servers", { name: "wiki", url: "https://example.org" });
      await route.fallback();
    },
    { times: 1 },
  );
  await button(page, "Save 2 servers").click();
  await button(page, "Leave out").click();
  expect(await secrets()).toBe(0);
  await button(page, "Save 1 server").click();
  await expect(page.getByText("Saved 1 server")).toBeVisible();
  expect(await secrets()).toBe(1);
});

test("notes follow an edit, a file can be chosen again, and leaving asks", async ({ page }) => {
  async function chooseFile(content: string) {
    const chooser = page.waitForEvent("filechooser");
    await button(page, "Choose a file").click();
    await (await chooser).setFiles({ name: "settings.json", mimeType: "", buffer: Buffer.from(content) });
  }
  await page.goto("/import?project=shop");
  await chooseFile("{]");
  await expect(page.getByRole("alert")).toContainText("settings.json");
  // A browser reports only a choice that differs from what the input holds.
  await expect(page.locator("input[type=file]")).toHaveValue("");
  await chooseFile('{"mcpServers": {"docs": {"httpUrl": "ftp://example.com", "includeTools": ["search_docs"]}}}');

  const docs = page.getByRole("group", { name: "docs" });
  await expect(docs).toContainText("must be an http");
  await expect(docs).toContainText("search_docs");
  await button(docs, "Edit").click();
  await page.getByRole("dialog").locator('input[value="ftp://example.com"]').fill("https://example.com");
  await button(page, "Apply").click();
  await expect(docs).not.toContainText("must be an http");

  await button(page, "Back to the file").click();
  await button(page, "Cancel").click();
  await page.getByRole("link", { name: "Tasks", exact: true }).first().click();
  await button(page, "Keep editing").click();
  await expect(docs).toContainText("https://example.com");
});

test("someone who may not store secrets is told so, and saves no credential", async ({ page, api }) => {
  await api.post("/roles", { name: "servers", permissions: ["environments:mcp-servers"] });
  await signIn(page, await api.addUser("servers", { project: "shop" }));
  const servers = { docs: bearing("https://mcp.example.com/mcp", "k7f3q9z2"), files: { command: "files-mcp" } };
  await review(page, servers, "project=shop&environment=default");
  await expect(page.getByText("You cannot store secrets here")).toBeVisible();
  await expect(page.getByRole("group", { name: "files" })).toContainText("projects:admin");
  await inspect(page, "import-few-permissions");
  await button(page, "Leave out").click();
  await button(page, "Save 1 server").click();
  await expect(page.getByRole("group", { name: "docs" })).toContainText("set DOCS_AUTHORIZATION");
  expect(JSON.stringify(await api.get(`${environment}/mcp-servers`))).not.toContain("k7f3q9z2");
});
