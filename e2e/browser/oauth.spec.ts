import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Schema } from "./support/api";
import { admin, button, choose, expect, field, goAhead, inspect, signIn } from "./support/fixtures";
import { approve, statsOf, test } from "./support/oauth";

const overview = "/projects/shop/environments/default";
const servers = `${overview}/mcp-servers`;
const back = { name: "Back to where you were" };

test.beforeEach(({ api }) => api.post("/projects", { name: "shop" }));

test("paste the URL, press Connect, approve, see the tools", async ({ page, api, oauth }) => {
  await page.goto(overview);
  const guide = page.getByRole("region", { name: "Get started" });
  await button(guide, "Add a server").click();
  await expect(field(page, "URL")).toBeFocused();
  await page.keyboard.insertText(oauth.mcp);
  await inspect(page, "oauth-add");
  await button(page.getByRole("dialog"), "Connect").click();

  await page.waitForURL(`${oauth.issuer}/**`);
  expect(await page.evaluate(() => [window.opener, document.referrer])).toEqual([null, ""]);
  await approve(page);

  await expect(page.getByRole("region", { name: "Tools" })).toContainText("whoami");
  await expect(page.getByRole("main")).toContainText(
    `Provider${oauth.issuer}Token goes to${new URL(oauth.mcp).origin}`,
  );
  await inspect(page, "oauth-connected");
  expect(await api.get(`${servers}/server`)).toMatchObject({
    oauth: { account: "personal" },
    connection: { status: "connected", connectedBy: admin.email, renewable: true },
  });
  await page.getByRole("link", back).click();
  await expect(guide.getByRole("img", { name: "Done" })).toHaveCount(4);
});

test("a platform server takes the same way, with a review in between", async ({ page, api, oauth }) => {
  await page.goto("/mcps");
  await button(page, "Add server").click();
  await field(page, "URL").fill(oauth.mcp);
  await field(page, "Server Name").fill("profile");
  await page.keyboard.press("Enter");
  const review = page.getByRole("dialog", { name: "Review profile" });
  await expect(review).toContainText("Each user signs in to their own account");
  await inspect(page, "oauth-review");
  await button(review, "Trust and enable").click();
  await approve(page);
  await expect(page.getByRole("region", { name: "Tools" })).toContainText("whoami");
  expect(await api.get("/mcp-servers/profile")).toMatchObject({ trusted: true, enabled: true });
  await page.getByRole("link", back).click();
  await expect(page.getByRole("region", { name: "OAuth connection" })).toContainText("By you");
});

test("a platform server with a shared account is only saved, since each environment connects", async ({ page }) => {
  await page.goto("/mcps");
  await button(page, "Add server").click();
  const form = page.getByRole("dialog");
  await expect(button(form, "Connect")).toBeVisible();
  await choose(field(form, "OAuth"), "One account");
  await expect(button(form, "Connect")).toBeHidden();
  await expect(button(form, "Save")).toBeVisible();
});

test("an import says what is left to do, and connects a server that has only a URL", async ({ page, oauth }) => {
  const chat = { url: "https://chat.example.com/mcp", auth: { CLIENT_ID: "app", CLIENT_SECRET: "hunter2" } };
  await page.goto("/import?project=shop");
  await page.getByRole("textbox").fill(JSON.stringify({ mcpServers: { chat, profile: { url: oauth.mcp } } }));
  await button(page, "Review").click();
  await button(page, "Save 2 servers").click();
  await expect(page.getByText("Saved 2 servers")).toBeVisible();
  await expect(page.getByRole("group", { name: "chat" })).toContainText("set oauth.issuer");
  await inspect(page, "oauth-imported");
  await button(page.getByRole("group", { name: "profile" }), "Connect").click();
  await approve(page);
  await expect(page.getByRole("region", { name: "Tools" })).toContainText("whoami");

  await page.getByRole("link", back).click();
  const profile = page.getByRole("group", { name: "profile" });
  await expect(profile).toContainText("Connected");
  await expect(button(profile, "Connect")).toHaveCount(0);
  await expect(page.getByRole("group", { name: "chat" })).toContainText("set oauth.issuer");
});

for (const [through, start] of Object.entries({ server: `${overview}/servers/profile`, ref: overview })) {
  test(`a connection made through a ${through} that is gone says what to do`, async ({ page, api, oauth }) => {
    await api.post(servers, { name: "profile", url: oauth.mcp, oauth: {} });
    await page.goto(start);
    await button(page, "Connect").last().click();
    await approve(page);
    await expect(page.getByText("profile is connected")).toBeVisible();
    await api.delete(`${servers}/profile`);

    await page.goto("/connections");
    await button(page, "Connect again").click();
    const dialog = page.getByRole("dialog");
    await expect(dialog.getByRole("alert")).toContainText("profile has been removed or renamed");
    await expect(button(dialog, "Try again")).toHaveCount(0);
  });
}

test("a test offers OAuth, and a denial can be tried again", async ({ page, api, oauth, upstream }) => {
  upstream.authorization = "Bearer unknown";
  await api.post(servers, { name: "plain", url: upstream.url });
  await api.post(servers, { name: "profile", url: oauth.mcp });
  await page.goto(`${overview}/servers/plain`);
  await button(page, "Test connection").click();
  await expect(button(page, "Try OAuth")).toBeVisible();

  await page.goto(overview);
  await button(page.getByRole("row", { name: "profile" }), "Test connection").click();
  await expect(button(page, "Connect with OAuth")).toBeVisible();
  await inspect(page, "oauth-offer");
  await button(page, "Connect with OAuth").click();

  // Back leaves the provider for good, and does not bounce.
  await page.waitForURL(`${oauth.issuer}/**`);
  await page.goBack();
  await expect(page).toHaveURL(overview);
  await button(page.getByRole("row", { name: "profile" }), "Connect").click();

  await page.getByRole("link", { name: "Cancel" }).click();
  await expect(page.getByRole("alert")).toContainText("End-User aborted interaction");
  await inspect(page, "oauth-denied");
  await button(page, "Try again").click();
  await approve(page);
  await page.getByRole("link", back).click();
  await expect(page.getByRole("row", { name: "profile" })).toContainText("Ready");
});

test.describe("a provider with no registration", () => {
  const client = { client_id: "loadout-at-shop", client_secret: "a secret of the client" };
  test.use({ onlyClient: client });

  test("leads to the client's fields, or says whom to ask", async ({ page, api, oauth, loadout }) => {
    await api.post(servers, { name: "profile", url: oauth.mcp, oauth: {} });
    await signIn(page, await api.addUser("developer", { project: "shop" }));
    await page.goto(overview);
    await button(page.getByRole("row", { name: "profile" }), "Connect").click();
    await expect(page.getByRole("dialog")).toContainText("Ask someone with environments:mcp-servers");
    await inspect(page, "oauth-ask");

    await signIn(page, admin);
    await page.reload();
    await button(page.getByRole("row", { name: "profile" }), "Connect").click();
    await expect(button(page, "Enter a client ID")).toBeVisible();
    await inspect(page, "oauth-client-required");
    await button(page, "Enter a client ID").click();
    const form = page.getByRole("dialog", { name: "Edit profile" });
    await expect(form).toContainText(`${loadout.url}/api/v1/oauth/callback`);
    await expect(field(form, "Client ID")).toBeFocused();
    await page.keyboard.insertText(client.client_id);
    await button(form, "Add client secret").click();
    await button(form, "New secret").click();
    const secret = page.getByRole("dialog", { name: "Add secret" });
    await field(secret, "Name").fill("profile_client");
    await secret.getByRole("textbox", { name: "Value" }).fill(client.client_secret);
    await button(secret, "Save").click();
    await expect(secret).toBeHidden();
    await button(form, "Connect").click();
    await expect(field(form, "Issuer")).toHaveAttribute("aria-invalid", "true");
    await field(form, "Issuer").fill(oauth.issuer);
    await inspect(page, "oauth-client-fields");
    await button(form, "Connect").click();
    await goAhead(page, oauth.issuer);
    await approve(page);
    await expect(page.getByRole("region", { name: "Tools" })).toContainText("whoami");
    await page.goto(`${overview}/servers/profile`);
    await expect(page.getByRole("region", { name: "OAuth connection" })).toContainText(
      /no way to renew it, so it ends in \d+ /,
    );
  });
});

test("a provider that goes by another name leads to the issuer's field", async ({ page, api, oauth }) => {
  const issuer = oauth.issuer.replace("127.0.0.1", "localhost");
  await api.post(servers, { name: "profile", url: oauth.mcp, oauth: { issuer } });
  await page.goto(`${overview}/servers/profile`);
  await button(page, "Connect").click();
  await button(page, "Set the issuer").click();
  const form = page.getByRole("dialog", { name: "Edit profile" });
  await expect(form).toContainText(`says that its issuer is "${oauth.issuer}"`);
  await expect(field(form, "Issuer")).toBeFocused();
  await field(form, "Issuer").fill(oauth.issuer);
  await button(form, "Connect").click();
  await approve(page);
  await expect(page.getByRole("region", { name: "Tools" })).toContainText("whoami");
});

test("a provider that lists no PKCE leads to the settings, and then to a review", async ({ page, api }) => {
  const provider = createServer((request, reply) => {
    const metadata = {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      response_types_supported: ["code"],
    };
    if (request.url !== "/.well-known/oauth-authorization-server") reply.writeHead(401).end();
    else reply.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(metadata));
  });
  await once(provider.listen(0, "127.0.0.1").unref(), "listening");
  const issuer: string = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;

  await api.post(servers, { name: "profile", url: `${issuer}/mcp`, oauth: { issuer } });
  await page.goto(`${overview}/servers/profile`);
  await button(page, "Connect").click();
  await button(page, "Check the OAuth settings").click();
  const form = page.getByRole("dialog", { name: "Edit profile" });
  await field(form, "Client ID").fill("app");
  await button(form, "Connect").click();
  await button(page.getByRole("dialog"), "Review and trust").click();
  await expect(page.getByRole("dialog", { name: "Review profile" })).toContainText("need not say that it has PKCE");
  provider.close();
});

test("a link connects only its own user, once", async ({ page, api, oauth }) => {
  await api.post(servers, { name: "profile", url: oauth.mcp, oauth: {} });
  const { id, url } = await api.post<Schema<"ConnectAttempt">>("/projects/shop/refs/profile/connect");

  await signIn(page, await api.addUser("developer", { project: "shop" }));
  for (const forwarded of [`/connect/${id}`, url]) {
    await page.goto(forwarded);
    await expect(page.getByText("This link was made for another user")).toBeVisible();
  }
  await inspect(page, "oauth-forwarded");
  await page.goto("/connect/no-such-attempt");
  await expect(page.getByText("This link has expired")).toBeVisible();
  expect(await statsOf(oauth)).toMatchObject({ signIns: 0 });

  await page.context().clearCookies();
  await page.goto(url);
  await field(page, "Email").fill(admin.email);
  await field(page, "Password").fill(admin.password);
  await button(page, "Sign in").click();
  await page.waitForURL(`${oauth.issuer}/**`);
  await page.goto(`/connect/${id}`);
  await expect(page.getByText("The sign-in is not finished")).toBeVisible();
  await inspect(page, "oauth-unfinished");
  await page.getByRole("link", { name: "Continue to the provider" }).click();
  await approve(page);
  await expect(page.getByText("return to your terminal")).toBeVisible();

  await page.goto(`/connect/${id}`);
  await expect(page.getByText("This link has been used")).toBeVisible();
  expect(await statsOf(oauth)).toMatchObject({ signIns: 1 });
});

test("no edit of a server or an overlay loses an OAuth setting", async ({ page, api, upstream }) => {
  const oauth = {
    account: "shared",
    clientId: "loadout",
    clientSecret: { value: "env:CLIENT_SECRET" },
    issuer: "https://auth.example.com",
    scopes: ["issues:read", "a,b"],
    resource: "none",
    params: { filter: "a=b, c" },
  };
  await api.post("/mcp-servers", { name: "tracker", url: upstream.url, oauth });
  await page.goto("/mcps/tracker");
  await button(page, "Edit").click();
  const form = page.getByRole("dialog");
  await expect(form).toContainText("whoever runs it could use them elsewhere");
  await choose(field(form, "OAuth"), "Off");
  await choose(field(form, "OAuth"), "Each user");
  await field(form, "Parameters").fill("state=mine");
  await button(form, "Save").click();
  await expect(form).toContainText("state: is set by Loadout");
  await field(form, "Parameters").press("Backspace");
  await field(form, "Parameters").fill("access_type=offline");
  await button(form, "Save and trust").click();
  await expect(form).toBeHidden();
  expect((await api.get<Schema<"Server">>("/mcp-servers/tracker")).oauth).toEqual({
    ...oauth,
    account: "personal",
    params: { ...oauth.params, access_type: "offline" },
  });
  await inspect(page, "oauth-facts");

  await api.put("/projects/shop/bindings/tracker", { target: { scope: "platform", name: "tracker" } });
  await page.goto("/projects/shop/mcps?ref=tracker");
  await page.getByText("This project's own OAuth client").click();
  await field(page, "Client ID").fill("shop");
  await button(page, "Save binding").click();
  await expect
    .poll(() => api.get("/projects/shop/bindings/tracker"))
    .toMatchObject({ overlay: { oauth: { clientId: "shop" } } });
});
