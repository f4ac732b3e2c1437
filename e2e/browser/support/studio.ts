import type { Page } from "@playwright/test";

export const flowPath = "flows/pr/flow.yaml";
export const review = {
  "package.yaml": "name: review\nversion: 1.0.0\nflows: [{id: pr, path: flows/pr}]\n",
  [flowPath]: `nodes:
  - id: analyse # Reads the diff.
    settings:
      model: large
    transitions: {success: report}
  - id: report
`,
};

export const node = (page: Page, id: string) => page.getByRole("group", { name: `Node ${id}`, exact: true });
export const editor = (page: Page, path: string) => page.getByRole("textbox", { name: path, exact: true });
export const tab = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name });

/** The files of the one draft that the browser keeps. */
export function draftFiles(page: Page): Promise<Record<string, string> | undefined> {
  return page.evaluate(() => {
    const stored = Object.entries(localStorage).find(([key]) => key.startsWith("loadout-draft/"));
    return stored && JSON.parse(stored[1]).files;
  });
}
