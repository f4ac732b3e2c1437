import { button, expect, field, signIn, test } from "./support/fixtures";
import { editor, flowPath, node, review, tab } from "./support/studio";

const longest = (start: string) => start.padEnd(64, "abcdefghij");

test("on a phone with large text and the longest names, a flow can be read and edited", async ({ page, api }) => {
  const [name, id, ref] = [longest("package"), longest("node"), longest("ref")];
  await api.post("/projects", { name: longest("project") });
  const files = {
    "package.yaml": `name: ${name}\nversion: 1.0.0\nflows: [{id: ${longest("flow")}, path: pr.yaml}]\n`,
    "pr.yaml": `nodes:\n- {id: ${id}, settings: {mcps: [${ref}]}, transitions: {again: ${id}, ${longest("on")}: end}}\n- id: end\n`,
  };
  await api.post("/packages", { files });
  await page.setViewportSize({ width: 390, height: 844 });
  await page.addInitScript(() =>
    addEventListener("DOMContentLoaded", () => document.documentElement.style.setProperty("font-size", "200%")),
  );
  const beyondTheScreen = () =>
    page
      .locator("main :is(a, button, input:not([type=hidden]), .react-flow, .cm-editor), [role=option]")
      .filter({ visible: true })
      .evaluateAll((all) =>
        all.filter((each) => each.getBoundingClientRect().right > 390).map((each) => each.outerHTML),
      );

  await page.goto(`/packages/${name}`);
  await page.getByRole("application").scrollIntoViewIfNeeded();
  await expect(node(page, id)).toBeInViewport({ ratio: 1 });
  expect((await node(page, id).boundingBox())?.width).toBeGreaterThan(280);
  await expect(node(page, id).getByRole("img", { name: "Repeats on" })).toBeAttached();
  await node(page, id).click();
  await expect(page.getByText(`No server is named ${ref}.`)).toBeVisible();
  await field(page, "Enabled").click();
  await expect(button(page, "Discard")).toBeVisible();
  await field(page, "Flow").click();
  await expect(page.getByRole("option")).toHaveCount(1);
  await expect.poll(beyondTheScreen).toEqual([]);
  await page.keyboard.press("Escape");

  await tab(page, "YAML").click();
  await expect(editor(page, "package.yaml")).toBeVisible();
  expect(await beyondTheScreen()).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("someone who may only read packages gets no verdict and no dead end", async ({ page, api }) => {
  await api.post("/projects", { name: "shop" });
  await api.post("/packages", { files: { ...review, [flowPath]: `mcps: [github]\n${review[flowPath]}` } });
  await api.put("/projects/shop/packages/review", { version: "1.0.0" });
  await api.post("/roles", { name: "keeper", permissions: ["environments:secrets"] });
  await signIn(page, await api.addUser("keeper", { project: "shop" }));
  const refused: string[] = [];
  page.on("response", (reply) => reply.status() >= 400 && refused.push(reply.url()));

  await page.goto("/packages/review");
  await expect(page.getByText("This is read-only.")).toBeVisible();
  await expect(page.getByText("You may not see which servers shop has")).toBeVisible();
  await expect(page.getByText("Version 1.0.0 is attached.")).toBeVisible();
  await expect(page.getByRole("link", { name: "Launch this flow" })).toHaveCount(0);
  await tab(page, "Package MCPs").click();
  await expect(button(page, "Add template")).toBeDisabled();
  await tab(page, "Versions").click();
  await expect(button(page, "History")).toBeDisabled();
  await expect(button(page, "Delete version 1.0.0")).toBeDisabled();
  expect(refused).toEqual([]);
});
