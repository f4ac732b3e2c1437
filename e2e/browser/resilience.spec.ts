import type { Schema } from "./support/api";
import { admin, button, expect, field, inspect, test } from "./support/fixtures";
import { environment } from "./support/shop";

const tracker = `${environment}/mcp-servers/tracker`;

test.beforeEach(async ({ api, upstream }) => {
  await api.post("/projects", { name: "shop" });
  await api.post(`${environment}/mcp-servers`, { name: "tracker", url: upstream.url });
});

test("a failed save, a stray Escape, a conflict and an expired sign-in all keep what was typed", async ({
  page,
  api,
  upstream,
}) => {
  await page.goto(environment);
  await button(page, "tracker").click();
  const form = page.getByRole("dialog", { name: "Edit tracker" });
  const save = button(form, "Save");
  await field(form, "Description").fill("Typed with care");

  await test.step("a bad field gets its own message", async () => {
    await field(form, "URL").fill("ftp://example.com");
    await save.click();
    await expect(field(form, "URL")).toHaveAccessibleDescription(/must be an http or https URL/);
    await inspect(page, "form-invalid");
    await field(form, "URL").fill(upstream.url);
    await expect(field(form, "URL")).not.toHaveAttribute("aria-invalid", "true");
  });

  await test.step("the server cannot be reached", async () => {
    await page.route("**/mcp-servers/tracker", (route) => route.abort("connectionrefused"), { times: 1 });
    await save.click();
    await expect(form.getByRole("alert")).toContainText("could not be reached");
  });

  await test.step("Escape asks first", async () => {
    await page.keyboard.press("Escape");
    await expect(form).toContainText("You have unsaved changes");
  });

  await test.step("the sign-in expires", async () => {
    await page.request.post("/api/v1/auth/logout");
    // The form's own dry run may meet the expiry first, and then the sign-in already covers the button.
    await save.dispatchEvent("click");
    const expired = page.getByRole("dialog", { name: "Your sign-in has expired" });
    await field(expired, "Password").fill(admin.password);
    await inspect(page, "expired");
    await button(expired, "Sign in").click();
    await expect(expired).toBeHidden();
  });

  await test.step("someone else has edited the server", async () => {
    await api.put(tracker, { ...(await api.get<Schema<"Server">>(tracker)), startupTimeoutSeconds: 90 });
    await save.click();
    await expect(form.getByRole("alert")).toContainText("Someone else changed this");
    await expect(form.getByRole("insertion")).toContainText("90");
    await inspect(page, "conflict");
    await button(form, "Keep my edits on top of theirs").click();
    await save.click();
    await expect(form).toBeHidden();
  });

  expect(await api.get(tracker)).toMatchObject({ description: "Typed with care", startupTimeoutSeconds: 90 });
});

test("markup in a description, a tool or an error is shown as text", async ({ page, api, upstream }) => {
  const markup = '<img src="https://example.com/x" onerror="alert(1)">';
  upstream.name = markup;
  upstream.tools = { [markup]: `<script>alert(2)</script>` };
  await api.put(tracker, { name: "tracker", url: upstream.url, description: markup });
  await page.goto(`${environment}/servers/tracker`);
  await button(page, "Test connection").click();
  await expect(page.getByRole("table", { name: "tools" })).toContainText(`${markup}<script>alert(2)</script>`);
  await expect(page.getByText(markup)).toHaveCount(3);

  await api.addTrustedServer("/mcp-servers", {
    name: "noisy",
    transport: "stdio",
    command: "sh",
    args: ["-c", `echo '${markup}' >&2; exit 3`],
  });
  await page.goto("/mcps/noisy");
  await button(page, "Test connection").click();
  await expect(page.getByRole("region", { name: "Connection test" })).toContainText(markup);
  await expect(page.locator("main img, main script")).toHaveCount(0);
});

test.describe("signed out", () => {
  test.use({ account: null });

  test("signing in by keyboard leads to the address that was asked for", async ({ page }) => {
    await page.goto("/projects/shop/mcps?ref=tracker");
    await expect(field(page, "Email")).toBeFocused();
    await page.keyboard.insertText(admin.email);
    await page.keyboard.press("Tab");
    await page.keyboard.insertText("not the password");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toBeVisible();
    await inspect(page, "sign-in");
    await field(page, "Password").fill(admin.password);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog", { name: /^tracker/ })).toContainText("How it resolves");
    await page.keyboard.press("Escape");

    await page.getByRole("button", { name: /^Account/ }).click();
    await page.getByRole("menuitem", { name: "Change password" }).click();
    await field(page, "Current password").fill(admin.password);
    await field(page, "New password").fill("another long password");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();

    await page.getByRole("button", { name: /^Account/ }).click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await field(page, "Email").fill(admin.email);
    await field(page, "Password").fill("another long password");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("link", { name: "shop" })).toBeVisible();
  });
});
