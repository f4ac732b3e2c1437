import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  // The shell opens a page in half the time, having no window to draw.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("Install Chromium (apt-get install chromium), or set CHROMIUM to its path.");
  return found;
}

export default defineConfig({
  testDir: "browser",
  workers: 2,
  forbidOnly: true,
  // A test that passes only the second time has found a fault.
  retries: 0,
  timeout: 90_000,
  expect: { timeout: 10_000 },
  reporter: [["list"], ["./browser/support/everyWrite.ts"]],
  use: {
    launchOptions: { executablePath: findChromium() },
    viewport: { width: 1360, height: 860 },
    contextOptions: { reducedMotion: "reduce" },
    actionTimeout: 10_000,
    screenshot: "only-on-failure",
  },
});
