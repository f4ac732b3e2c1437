import { X509Certificate } from "node:crypto";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { Schema } from "./support/api";
import { type Certificate, makeCertificate } from "./support/certificate";
import { test as base, button, choose, expect, field, goAhead, inspect, signIn } from "./support/fixtures";
import { environment, launch } from "./support/shop";
import { startUpstream, type Upstream } from "./support/upstream";

const phone = { width: 375, height: 740 };

const test = base.extend<{ mutualTls: { upstream: Upstream; server: Certificate; client: Certificate } }>({
  /** A server that answers only the holder of one certificate. */
  mutualTls: async ({ loadout: { folder } }, use) => {
    const [server, client] = await Promise.all([makeCertificate(folder, "server"), makeCertificate(folder, "client")]);
    const upstream = await startUpstream({ cert: server.cert, key: server.key, ca: client.cert, requestCert: true });
    await use({ upstream, server, client });
    await upstream.stop();
  },
});

const group = (within: Locator, name: string) => within.getByRole("group", { name, exact: true });
const more = (within: Locator) => within.getByText(/^More:/);

async function upload(within: Locator, label: string, file: string | Buffer) {
  const [chooser] = await Promise.all([within.page().waitForEvent("filechooser"), button(within, label).click()]);
  await chooser.setFiles(typeof file === "string" ? file : { name: "ca.cer", mimeType: "", buffer: file });
}

async function testConnection(page: Page) {
  await button(page, "Test connection").click();
  await expect(page.getByText(/Connected in/)).toBeVisible({ timeout: 30_000 });
}

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("a key in a URL reaches the server encoded, and no page", async ({ page, api, upstream }) => {
  await api.put(`${environment}/secrets/key`, { value: "k&y/1 2" });
  await page.goto(environment);
  const dialog = page.getByRole("dialog");
  await button(page, "Add MCP server").click();
  await field(dialog, "Server Name").fill("tracker");
  await field(dialog, "URL").fill(upstream.url);
  await expect(dialog.getByText(/^(Variables|Private CA|Denied tools)$/)).toHaveCount(0);
  await inspect(page, "server-form-simple");

  await field(dialog, "URL").fill(`${upstream.url}/{REGION}?key={KEY}&debug={DEBUG}`);
  await button(dialog, "Declare {KEY}").click();
  await choose(dialog.getByPlaceholder("Select a secret"), "key");
  for (const [position, name, ifUnset] of [
    [2, "REGION", "With a default"],
    [3, "DEBUG", "Optional"],
  ] as const) {
    await button(dialog, `Declare {${name}}`).click();
    const row = group(dialog, `placeholder ${position}`);
    await row.getByText("Host variable").click();
    await field(row, "Variable").fill(name);
    await choose(field(row, "If it is unset"), ifUnset);
  }
  await button(dialog, "Save and trust").click();
  await expect(field(dialog, "Default")).toHaveAccessibleDescription(/type the default/);
  await field(dialog, "Default").fill("eu");
  await inspect(page, "server-form-variables");
  await page.setViewportSize(phone);
  await group(dialog, "placeholder 2").evaluate((row) => row.scrollIntoView({ block: "center", inline: "start" }));
  await expect(button(dialog, "Remove placeholder 2")).toBeInViewport({ ratio: 1 });
  await inspect(page, "server-form-variables-phone");
  await button(dialog, "Save and trust").click();
  await goAhead(page, `will be sent to ${new URL(upstream.url).origin}`);
  await expect(dialog).toHaveCount(0);

  await page.goto(`${environment}/servers/tracker`);
  await testConnection(page);
  expect(upstream.lastTarget).toBe("/mcp/eu?key=k%26y%2F1%202");

  const { id } = await launch(api);
  await page.goto(`/tasks/${id}`);
  await page.getByRole("button", { name: /tracker/ }).click();
  for (const line of ["{KEY} = ‹secret key›", '‹env:REGION, or else "eu"›', "‹env:DEBUG, optional›"]) {
    await expect(page.getByText(line)).toBeVisible();
  }
  expect(await page.content()).not.toMatch(/k(&amp;|%26)y/);
});

test("a stdio server gets a file secret's path, and starts in its folder", async ({ page, api }) => {
  await api.put(`${environment}/secrets/account`, { type: "file", value: "an account" });
  const folder = await realpath(join(import.meta.dirname, "support"));
  await page.goto("/projects/shop/mcps/servers");
  const dialog = page.getByRole("dialog");
  await button(page, "Add server").click();
  await field(dialog, "Server Name").fill("witness");
  await dialog.getByText("stdio", { exact: true }).click();
  await field(dialog, "Command").fill(process.execPath);
  for (const arg of [join(import.meta.dirname, "support/witness.mjs"), "--{ACCOUNT}"]) {
    await button(dialog, "Add argument").click();
    await page.keyboard.insertText(arg);
  }
  await more(dialog).click();
  await field(dialog, "Working folder").fill(folder);
  await button(dialog, "Declare {ACCOUNT}").click();
  await choose(dialog.getByPlaceholder("Select a secret"), "account (file)");
  await expect(dialog).toContainText("which is new for it"); // The warning moves what is below it.
  await button(dialog, "Add variable").click();
  await page.keyboard.insertText("ACCOUNT_FILE");
  await group(dialog, "variable 1").getByText("Secret", { exact: true }).click();
  await choose(group(dialog, "variable 1").getByPlaceholder("Select a secret"), "account (file)");

  await button(dialog, "Save and trust").click();
  await expect(field(dialog, "Argument 2")).toHaveAccessibleDescription(/the name of a flag/);
  await expect(field(dialog, "Argument 2")).toBeInViewport();
  await field(dialog, "Argument 2").fill("--account={ACOUNT}");
  await button(dialog, "Save and trust").click();
  await expect(field(group(dialog, "placeholder 1"), "Name")).toHaveAccessibleDescription(/nothing uses it/);
  await inspect(page, "server-form-stdio-variables");
  await field(dialog, "Argument 2").fill("--account={ACCOUNT}");
  await button(dialog, "Save and trust").click();
  await goAhead(page, "the task itself");

  await expect(page.getByRole("region", { name: "Definition" })).toContainText(`Working folder${folder}`);
  await testConnection(page);
  for (const fact of [`folder is ${folder}`, "argument_file is true", "variable_file is true"]) {
    await expect(page.getByRole("table", { name: "tools" })).toContainText(fact);
  }
});

test("a platform server is kept for some projects, and then offered to all again", async ({ page, api, upstream }) => {
  await api.post("/projects", { name: "payroll" });
  await api.addTrustedServer("/mcp-servers", { name: "tracker", url: upstream.url });
  await api.addTrustedServer("/mcp-servers", { name: "docs", url: upstream.url });
  await api.put("/projects/shop/bindings/issues", { target: { scope: "platform", name: "tracker" } });
  const dialog = page.getByRole("dialog");
  await page.goto("/mcps/tracker");
  await button(page, "Edit").click();
  await more(dialog).click();
  await choose(field(dialog, "Offered to"), "payroll");
  await button(dialog, "Save").click();
  await expect(page.getByRole("region", { name: "Definition" })).toContainText("Offered topayroll");

  await page.goto("/projects/shop/mcps");
  await page.getByRole("link", { name: "Choose a target" }).click();
  await expect(dialog).toContainText("is not offered to the project shop");
  await field(dialog, "Target").fill("");
  await expect(page.getByRole("option", { disabled: false })).toHaveText([/^docs/]);

  await page.goto("/mcps/tracker");
  await button(page, "Edit").click();
  await field(dialog, "Offered to").press("Backspace");
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  expect((await api.get<Schema<"Server">>("/mcp-servers/tracker")).projects ?? []).toEqual([]);
});

test("no edit drops a field", async ({ page, api, loadout, upstream }) => {
  const { cert } = await makeCertificate(loadout.folder, "gateway");
  const spec = {
    url: "https://127.0.0.1:1/{TEAM}",
    variables: [{ name: "TEAM", value: "env:TEAM", default: "all" }],
    headers: [{ name: "X-Debug", value: "env:DEBUG", optional: true }],
    tls: { ca: cert, cert, key: { value: "env:CLIENT_KEY" } },
    toolTimeoutSeconds: 900,
    deniedTools: ["delete_*"],
    projects: ["shop"],
  };
  await api.addTrustedServer("/mcp-servers", { name: "tracker", url: upstream.url });
  await api.put("/mcp-servers/tracker", { name: "tracker", ...spec });
  const dialog = page.getByRole("dialog");
  await page.goto("/mcps/tracker");

  await button(page, "Review and trust").click();
  for (const text of [cert.trim(), "‹env:CLIENT_KEY›", "delete_*", "900 s", "can pass for it", "to shop only"]) {
    await expect(dialog).toContainText(text);
  }
  await expect(dialog.getByRole("insertion").filter({ hasText: cert.trim() })).toHaveCount(2);
  await button(dialog, "Trust").click();
  for (const verb of ["Disable", "Enable"]) {
    await button(page.getByRole("main"), verb).click();
    await button(dialog, verb).click();
    await expect(dialog).toHaveCount(0);
  }
  await field(page, "Find or name a tool").fill("search");
  await button(page, "Allow it by name").click();
  await button(page, "Save tool rules").click();
  await expect(page.getByText("Saved. It applies")).toBeVisible();
  await inspect(page, "server-values");
  await button(page, "Edit").click();
  await dialog.getByText("stdio", { exact: true }).click();
  await expect(dialog).toContainText("it loses its URL, headers, and TLS certificates");
  await dialog.getByText("http", { exact: true }).click();
  await field(dialog, "Server Name").fill("issues");
  await button(dialog, "Save").click();
  await expect(page).toHaveURL("/mcps/issues");
  expect(await api.get("/mcp-servers/issues")).toMatchObject({ ...spec, tools: [{ name: "search" }] });

  await test.step("a template that is prefilled from it keeps what is not this installation's", async () => {
    await api.post("/packages", { files: { "package.yaml": "name: review\nversion: 1.0.0\n" } });
    await page.goto("/packages/review/mcps");
    await button(page, "Add template").click();
    await choose(field(dialog, "Prefill from a platform server"), "issues");
    await expect(dialog).toContainText("The CA was not copied");
    await field(dialog, "Private CA").fill(cert);
    await field(dialog, "Tool timeout in seconds").fill("999999");
    await more(dialog).click();
    await button(dialog, "Add").click();
    await expect(field(dialog, "Tool timeout in seconds")).toHaveAccessibleDescription(/must be from 1/);
    await field(dialog, "Tool timeout in seconds").fill("600");
    await button(dialog, "Add").click();
    await button(page, "Edit issues").click();
    await expect(field(dialog, "Tool timeout in seconds")).toHaveValue("600");
    await expect(field(group(dialog, "placeholder 1"), "Name")).toHaveValue("TEAM");
    await expect(field(dialog, "If it is unset").last()).toHaveValue("Optional");
    await expect(field(dialog, "Private CA")).toHaveValue(cert);
    await expect(dialog).toContainText("delete_*");
  });
});

test("tools are denied in the picker, by name or by a pattern", async ({ page, api, upstream }) => {
  await api.addTrustedServer("/mcp-servers", { name: "tracker", url: upstream.url, deniedTools: ["delete_*"] });
  await page.goto("/mcps/tracker");
  await testConnection(page);
  await expect(page.getByRole("row", { name: /delete_repository/ })).toContainText("Denied");
  await expect(field(page, "Allow delete_repository")).toBeDisabled();
  await field(page, "Deny create_issue").check();
  await button(page, "Allow and pin 1 tool").click();
  await button(page, "Save tool rules").click();
  await expect(page.getByText("Saved. It applies")).toBeVisible();
  expect(await api.get("/mcp-servers/tracker")).toMatchObject({
    deniedTools: ["delete_*", "create_issue"],
    tools: [{ name: "search_issues" }],
  });
});

test("an overlay replaces a variable and the client certificate", async ({ page, api, mutualTls }) => {
  const { upstream, server, client } = mutualTls;
  await api.addTrustedServer("/mcp-servers", {
    name: "tracker",
    url: `${upstream.url}/{TEAM}`,
    variables: [{ name: "TEAM", value: "env:TEAM" }],
    tls: { ca: server.cert, key: { value: "env:CLIENT_KEY" } },
  });
  await page.goto("/projects/shop/mcps?ref=tracker");
  const drawer = page.getByRole("dialog", { name: /^tracker/ });
  await button(drawer, "Override TEAM").click();
  await drawer.getByText("Literal", { exact: true }).click();
  await field(drawer, "Value").fill("shop team");
  await button(drawer, "Override client certificate").click();
  await upload(drawer, "Choose a certificate file", client.certFile);
  await button(drawer, "Connect").click();
  await expect(drawer.getByPlaceholder("Select a secret")).toHaveAccessibleDescription(/must name a secret/);

  await button(drawer, "New secret").click();
  const adding = page.getByRole("dialog", { name: "Add secret" });
  await field(adding, "Name").fill("client_key");
  await upload(adding, "Choose a file", client.keyFile);
  await expect(field(adding, "Value").first()).toHaveValue(client.key);
  await button(adding, "Save").click();
  await expect(drawer.getByPlaceholder("Select a secret")).toHaveValue("client_key (file)");
  await inspect(page, "overlay-certificate");
  await button(drawer, "Connect").click();
  await goAhead(page, `will be used to sign in to ${new URL(upstream.url).origin}`);
  await expect(drawer).toContainText("replaces TEAM, tls");
  await testConnection(page);
  expect(upstream.lastTarget).toBe("/mcp/shop%20team");
});

test("environments:mcp-servers alone sets a key in a URL and a client certificate", async ({
  page,
  api,
  mutualTls,
}) => {
  const { upstream, server, client } = mutualTls;
  const destinations = [new URL(upstream.url).origin];
  await api.put(`${environment}/secrets/key`, { value: "k3y", destinations });
  await api.put(`${environment}/secrets/client_key`, { type: "file", value: client.key, destinations });
  await api.post("/roles", { name: "mcp-manager", permissions: ["environments:mcp-servers"] });
  await signIn(page, await api.addUser("mcp-manager", { project: "shop", environment: "default" }));
  await page.goto(environment);
  const dialog = page.getByRole("dialog");
  await button(page, "Add MCP server").click();
  await field(dialog, "Server Name").fill("tracker");
  await field(dialog, "URL").fill(`${upstream.url}?key={KEY}`);
  await button(dialog, "Declare {KEY}").click();
  await dialog.getByPlaceholder("Select a secret").click();
  await expect(page.getByRole("option")).toHaveText(["key"]);
  await page.getByRole("option").click();

  await more(dialog).click();
  await upload(dialog, "Choose a CA file", new X509Certificate(server.cert).raw);
  await expect(field(dialog, "Private CA")).toHaveValue(server.cert);
  await button(dialog, "Add client certificate").click();
  await field(dialog, "Certificate").fill(client.cert);
  await more(dialog).click();
  await button(dialog, "Save").click();
  const key = group(dialog, "Client certificate").getByPlaceholder("Select a secret");
  await expect(key).toHaveAccessibleDescription(/must name a secret/);
  await expect(key).toBeInViewport();
  await choose(key, "client_key (file)");
  await inspect(page, "server-form-tls");
  await page.setViewportSize(phone);
  await key.scrollIntoViewIfNeeded();
  await inspect(page, "server-form-tls-phone");
  await button(dialog, "Save").click();
  await expect(button(page, "tracker not ready")).toBeVisible();

  const { digest } = await api.get<Schema<"Server">>(`${environment}/mcp-servers/tracker`);
  await api.put(`${environment}/mcp-servers/tracker/trust`, { digest });
  await page.goto(`${environment}/servers/tracker`);
  await testConnection(page);
  expect(upstream.lastTarget).toBe("/mcp?key=k3y");
});

test("a value that would climb a path has a remedy", async ({ page, api, upstream }) => {
  await api.put(`${environment}/secrets/team`, { value: ".." });
  const variables = [{ name: "TEAM", secret: "team" }];
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: `${upstream.url}/{TEAM}`, variables });
  await page.goto(environment);
  await page.getByRole("link", { name: "Replace the value" }).click();
  await expect(page).toHaveURL(`${environment}/secrets?q=team`);
});

test("an import's review shows the values, and its form keeps them and marks what is refused", async ({
  page,
  api,
}) => {
  const file = `
[mcp_servers.files]
command = "files-mcp"
cwd = "tools"
tool_timeout_sec = 120
env = { LOADOUT_MODE = "quiet" }
`;
  await page.goto("/import?project=shop");
  await page.getByRole("textbox").fill(file);
  await button(page, "Review").click();
  const card = page.getByRole("group", { name: "files" });
  await expect(card).toContainText("Working foldertools");
  await expect(card).toContainText("Tool timeout120 s");

  await button(card, "Edit").click();
  const dialog = page.getByRole("dialog");
  await expect(field(dialog, "Name")).toHaveAccessibleDescription(/Loadout's own/);
  await field(dialog, "Name").fill("MODE");
  await button(dialog, "Apply").click();
  await button(page, "Save 1 server").click();
  await expect(page.getByText("Saved 1 server")).toBeVisible();
  expect(await api.get("/projects/shop/mcp-servers/files")).toMatchObject({ cwd: "tools", toolTimeoutSeconds: 120 });
});
