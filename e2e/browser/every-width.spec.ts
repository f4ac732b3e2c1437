import { join } from "node:path";
import { expect } from "@playwright/test";
import { brief, test } from "./support/crawl";
import { layoutFaults, setTextSize } from "./support/layout";
import { admin } from "./support/loadout";
import { names } from "./support/sample";

const phone = { width: 390, height: 844 };
const desktop = { width: 1360, height: 860 };
const screens = {
  "a phone": { viewport: phone, textSize: 1, dialogs: true },
  "a phone with text at 200%": { viewport: phone, textSize: 2, dialogs: true },
  "a desktop": { viewport: desktop, textSize: 1, dialogs: false },
  "a desktop with text at 200%": { viewport: desktop, textSize: 2, dialogs: false },
};

function importedFile(url: string) {
  const mcpServers = { [names.projectServer]: { type: "http", url, headers: { Authorization: "Bearer for-tests" } } };
  return { name: ".mcp.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify({ mcpServers })) };
}

for (const [screen, { viewport, textSize, dialogs }] of Object.entries(screens)) {
  test(`every page is readable on ${screen}, with the longest names`, async ({ crawler, installation }) => {
    const { page } = crawler;
    await page.setViewportSize(viewport);
    await setTextSize(page, textSize);
    await crawler.signIn(admin);
    const addresses = await crawler.addresses(installation.sample);
    const dialog = page.getByRole("dialog");
    const findings: string[] = [];

    async function measure(view: string) {
      await page.evaluate(async () => {
        await crawled.settle();
        for (const details of document.querySelectorAll("details")) details.open = true;
        await crawled.settle();
        // Tables and charts fit themselves in the frame after the one that drew them.
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        await crawled.settle();
      });
      findings.push(...(await page.evaluate(layoutFaults)).map((fault) => brief(`${view}: ${fault}`)));
      if (process.env.SCREENSHOTS) {
        const path = join(process.env.SCREENSHOTS, `${brief(`${screen} ${view}`).replace(/\W+/g, "-")}.png`);
        await page.screenshot({ path, fullPage: (await dialog.count()) === 0, caret: "initial" });
        // Taking it resets the browser's settings.
        await setTextSize(page, textSize);
      }
    }

    const opened = new Set<string>();
    async function measureDialogs(address: string) {
      const openers = page.locator("main [aria-haspopup=dialog]:not([aria-disabled=true]):visible");
      const labels = await openers.evaluateAll((all) => all.map((opener) => opener.ariaLabel ?? opener.textContent));
      for (const [index, label] of labels.entries()) {
        if (opened.has(label)) continue;
        opened.add(label);
        await openers.nth(index).dispatchEvent("click");
        await expect(dialog, label).toBeVisible();
        await measure(`${address}, "${label}"`);
        await dialog.getByRole("button", { name: "Close", exact: true }).dispatchEvent("click");
        await expect(dialog, label).toHaveCount(0);
      }
    }

    for (const address of addresses) {
      await crawler.visit(address);
      await measure(address);
      if (dialogs && (await dialog.count()) === 0) await measureDialogs(address);
    }
    await crawler.visit("/import");
    await page.locator("input[type=file]").setInputFiles(importedFile(installation.upstream.url));
    await expect(page.getByRole("button", { name: "Back to the file" })).toBeVisible();
    await measure("the review of an import");
    await page.getByRole("button", { name: "Back to the file" }).click();
    await expect(page.locator("html")).toHaveCSS("font-size", `${16 * textSize}px`);
    expect(findings).toEqual([]);
    if (dialogs) expect([...opened]).toEqual(expect.arrayContaining(["New project", "Add secret", "Add MCP server"]));
  });
}
