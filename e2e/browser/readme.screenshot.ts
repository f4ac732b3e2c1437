import { join } from "node:path";
import { admin, expect, signIn, test } from "./support/fixtures";

test.use({ serve: { args: ["--demo"] }, account: null });

test("renew the README's picture", async ({ page }) => {
  await signIn(page, admin);
  await page.setViewportSize({ width: 1360, height: 940 });
  await page.goto("/projects/shop/mcps");
  await expect(page.getByRole("table", { name: "refs" })).toBeVisible();
  await page.evaluate(() => document.fonts.ready);
  await page.screenshot({ path: join(import.meta.dirname, "../../docs/images/ledger.png") });
});
