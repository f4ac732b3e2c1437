import { defineConfig } from "@playwright/test";
import suite from "./playwright.config";

export default defineConfig(suite, { testMatch: "readme.screenshot.ts", use: { deviceScaleFactor: 1.5 } });
