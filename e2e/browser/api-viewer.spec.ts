import { button, expect, field, test } from "./support/fixtures";

test("the API viewer finds an operation, and sends it as the signed-in user", async ({ page, api }) => {
  await page.goto("/api-docs");
  await expect(page.getByText("To run a task:")).toBeVisible();
  await field(page, "Search operations").fill("create a team");
  await page.getByRole("button", { name: "Create a team" }).click();
  await button(page, "Try it out").click();
  await field(page, "Request body").fill('{"name": "payments"}');
  await button(page, "Execute").click();
  await expect(page.locator(".live-responses-table")).toContainText('"name": "payments"');
  expect(await api.get("/teams")).toHaveProperty("items.length", 1);
});
