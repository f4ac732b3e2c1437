import { connectAgent } from "./support/agent";
import type { Api, Schema } from "./support/api";
import { button, choose, expect, field, goAhead, inspect, inspectWithPhone, signIn, test } from "./support/fixtures";
import { memoryServer } from "./support/loadout";
import { environment } from "./support/shop";

const servers = "/projects/shop/mcp-servers";
const memory: Schema<"ServerSpec"> = {
  name: "memory",
  transport: "stdio",
  delivery: "gateway",
  command: process.execPath,
  args: [memoryServer],
};

const launch = (api: Api, ref: string) =>
  api.post<Schema<"Task">>("/projects/shop/launch", { agent: "claude", required: [ref] });

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("a command is hosted, limited to some tools, and seen running", async ({ page, api, loadout }) => {
  await api.put(`${environment}/secrets/graph_key`, { value: "k7f3q9z2-graph" });
  const dialog = page.getByRole("dialog");
  const processes = page.getByRole("region", { name: "Processes" });

  await test.step("the form offers tool rules once it is hosted", async () => {
    await page.goto("/projects/shop/mcps/servers");
    await button(page, "Add server").click();
    await field(dialog, "Server Name").fill("memory");
    await dialog.getByText("stdio", { exact: true }).click();
    await expect(field(dialog, "In the task")).toBeChecked();
    await expect(dialog).not.toContainText("denied tools");
    await dialog.getByText("Hosted", { exact: true }).click();
    await expect(dialog).toContainText("More: agents, working folder, timeouts, denied tools");
    await expect(dialog).not.toContainText(/TLS|OAuth|task's folder/);
    await field(dialog, "Command").fill(process.execPath);
    await button(dialog, "Add argument").click();
    await page.keyboard.insertText(memoryServer);
    await inspectWithPhone(page, "hosted-form");
    await button(dialog, "Add variable").click();
    await page.keyboard.insertText("GRAPH_KEY");
    await dialog.getByText("Secret", { exact: true }).click();
    await choose(dialog.getByPlaceholder("Select a secret"), "graph_key");
    await button(dialog, "Save").click();
    await goAhead(page, "hosted");
  });

  await test.step("the review says what hosting allows", async () => {
    await expect(processes).toContainText("None that you may see is running");
    await button(page, "Review and trust").click();
    await expect(dialog).toContainText("Hosted: Loadout runs it");
    await expect(dialog).toContainText("lets Loadout run this command on a worker");
    await inspect(page, "hosted-trust");
    await button(dialog, "Trust").click();
  });

  await test.step("a tool is allowed and pinned, and the server stays hosted", async () => {
    await button(page, "Test connection").click();
    await page.getByRole("checkbox", { name: "Allow read_graph" }).check({ timeout: 30_000 });
    await page.getByRole("checkbox", { name: "Pin read_graph" }).check();
    await button(page, "Save tool rules").click();
    await expect(page.getByText("Saved. It applies")).toBeVisible();
    expect(await api.get(`${servers}/memory`)).toMatchObject({
      delivery: "gateway",
      trusted: true,
      tools: [{ name: "read_graph", digest: expect.any(String) }],
    });
  });

  const task = await launch(api, "memory");
  const session = processes.getByRole("row", { name: /One session/ });
  await test.step("a task's process appears without a reload", async () => {
    const agent = await connectAgent(loadout, task, "memory");
    expect((await agent.listTools()).tools.map(({ name }) => name)).toEqual(["read_graph"]);
    await agent.close();
    await expect(session).toContainText("shop / defaultadmin@example.com");
    await expect(processes.getByRole("row", { name: /Spare/ })).toBeVisible();
    await inspectWithPhone(page, "hosted-server");
  });

  await test.step("the task, the list, the ledger and the secret tell that it is hosted", async () => {
    await session.getByRole("link").click();
    await expect(page.getByRole("button", { name: /^memory from/ })).toContainText("Hosted");
    await api.put("/projects/shop/bindings/memory", { target: { scope: "project", name: "memory" } });
    for (const list of ["/projects/shop/mcps/servers", "/projects/shop/mcps"]) {
      await page.goto(list);
      await expect(page.getByRole("row", { name: /memory/ })).toContainText("stdio · hosted");
    }
    await inspect(page, "hosted-ledger");
    await page.goto(`${environment}/secrets`);
    await expect(page.getByRole("row", { name: /graph_key/ })).toContainText("The hosted server memory");
  });

  await test.step("the process goes with its task", async () => {
    await page.goto("/projects/shop/mcps/servers/memory");
    await expect(session).toBeVisible();
    await api.post(`/tasks/${task.id}/end`);
    await expect(session).toHaveCount(0);
  });
});

test("a command and a URL each keep their own delivery", async ({ page, api, upstream }) => {
  await api.post(servers, memory);
  await api.post(servers, { ...memory, name: "local", delivery: "direct" });
  const dialog = page.getByRole("dialog");
  const press = (text: string) => dialog.getByText(text, { exact: true }).click();
  async function save(name: string) {
    await button(dialog, "Save").click();
    await expect(dialog).toHaveCount(0);
    return api.get(`${servers}/${name}`);
  }

  await page.goto("/projects/shop/mcps/servers");
  await button(page, "Edit memory").click();
  await press("http");
  await dialog.getByText(/^More:/).click();
  await choose(field(dialog, "Delivery"), "Direct from the task");
  await press("stdio");
  expect(await save("memory")).toMatchObject({ transport: "stdio", delivery: "gateway" });

  await button(page, "Edit memory").click();
  await press("In the task");
  expect(await save("memory")).toMatchObject({ transport: "stdio", delivery: "direct" });

  await button(page, "Edit local").click();
  await press("http");
  await field(dialog, "URL").fill(upstream.url);
  expect(await save("local")).toMatchObject({ transport: "http", delivery: "gateway" });
});

test("a crash is shown as text, and only to those who may see its task", async ({ page, api, loadout }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const script = `echo '${markup}' >&2; echo "refused $KEY" >&2; exit 3`;
  await api.put(`${environment}/secrets/key`, { value: "k7f3q9z2-graph" });
  const env = [{ name: "KEY", secret: "key" }];
  await api.addTrustedServer(servers, { ...memory, name: "broken", command: "sh", args: ["-c", script], env });
  const processes = page.getByRole("region", { name: "Processes" });
  await page.goto("/projects/shop/mcps/servers/broken");
  await expect(processes).toContainText("None that you may see is running");

  await expect(connectAgent(loadout, await launch(api, "broken"), "broken")).rejects.toThrow();
  await expect(processes).toContainText("Last error: exited");
  await expect(processes).toContainText(`${markup}\nrefused`);
  await expect(processes).not.toContainText("k7f3q9z2");
  await expect(processes.getByRole("link")).toHaveText("a task of admin@example.com in shop / default");
  await inspectWithPhone(page, "hosted-crash");

  await api.post("/roles", { name: "reader", permissions: ["projects:view"] });
  await signIn(page, await api.addUser("reader", { project: "shop" }));
  await page.reload();
  await expect(processes).toContainText("None that you may see is running");
  await expect(processes).not.toContainText("Last error");
});

test("a hosted server is chosen as a secret's destination", async ({ page, api }) => {
  await api.put(`${environment}/secrets/key`, { value: "k7f3q9z2-graph" });
  await api.addTrustedServer(servers, { ...memory, env: [{ name: "KEY", secret: "key" }] });
  await api.put(`${environment}/secrets/key`, { destinations: [] });
  const dialog = page.getByRole("dialog");
  await page.goto(`${environment}/secrets`);
  await expect(page.getByRole("row", { name: /key/ })).toContainText("Waits for approvalThe hosted server memory");
  await inspect(page, "hosted-destination");
  await button(page, "Edit key").click();
  await choose(field(dialog, "Destinations"), "The hosted server memory");
  await inspect(page, "hosted-destination-form");
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  expect(await api.get(`${environment}/secrets/key`)).toMatchObject({ destinations: ["hosted:memory"] });
});

test("an imported command is hosted before it is saved", async ({ page, api }) => {
  const dialog = page.getByRole("dialog");
  const card = page.getByRole("group", { name: "memory" });
  await page.goto("/import?project=shop");
  await page.getByRole("textbox").fill(JSON.stringify({ mcpServers: { memory: { command: "memory-mcp" } } }));
  await button(page, "Review").click();
  await expect(card).toContainText("In the task, which holds its credentials");
  await button(card, "Edit").click();
  await dialog.getByText("Hosted", { exact: true }).click();
  await button(dialog, "Apply").click();
  await expect(card).toContainText("Hosted: Loadout runs it");
  await button(page, "Save 1 server").click();
  await expect(card).toContainText("Saved to the project");
  await expect(button(card, "Connect")).toHaveCount(0);
  expect(await api.get(`${servers}/memory`)).toMatchObject({ delivery: "gateway" });
});

test.describe("with a worker that refuses Loadout's token", () => {
  test.use({
    serve: async ({ upstream }, use) => {
      upstream.authorization = "Bearer another";
      await use({ env: { LOADOUT_WORKER_URL: new URL(upstream.url).origin, LOADOUT_WORKER_TOKEN: "t".repeat(32) } });
    },
  });

  test("the ledger says why a hosted ref is not ready, and leads to its server", async ({ page, api }) => {
    await api.addTrustedServer(servers, memory);
    await api.put("/projects/shop/bindings/memory", { target: { scope: "project", name: "memory" } });
    const row = page.getByRole("row", { name: /memory/ });
    await expect(async () => {
      await page.goto("/projects/shop/mcps");
      await expect(row).toContainText(/Not ready.*worker/, { timeout: 2000 });
    }).toPass();
    await inspect(page, "hosted-no-worker");
    await row.getByRole("link", { name: "Open the server" }).click();
    await button(page, "Test connection").click();
    await expect(page.getByRole("region", { name: "Connection test" })).toContainText("no_worker");
  });
});
