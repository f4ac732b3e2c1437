import type { Page, TestInfo } from "@playwright/test";
import { previews } from "../../../frontend/src/api/reads";

/** Runs in the page. It presses a button again as soon as its write leaves, and reports a write that then goes twice. */
function pressAgain(previewPattern: string) {
  let pressed: HTMLButtonElement | null = null;
  const sent = new Set<string>();
  addEventListener(
    "click",
    ({ isTrusted, target }) => {
      if (!isTrusted) return;
      pressed = (target as Element).closest("button");
      sent.clear();
    },
    { capture: true },
  );
  const isInReach = (button: Element) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return button.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  const send = window.fetch;
  window.fetch = async (input, init) => {
    const request = new Request(input, init);
    const { pathname, searchParams } = new URL(request.url);
    const writes = request.method !== "GET" && !searchParams.has("dryRun") && !pathname.match(previewPattern);
    if (!writes) return send(request);
    const button = pressed;
    pressed = null;
    if (button && isInReach(button)) button.click();
    const write = `${request.method} ${pathname} ${await request.clone().text()}`;
    // biome-ignore lint/suspicious/noConsole: an error in the console fails the test
    if (sent.has(write)) console.error(`One press sent this twice: ${write}`);
    sent.add(write);
    const reply = send(request);
    const ok = await reply.then(
      ({ ok }) => ok,
      () => false,
    );
    if (!ok) sent.delete(write);
    return reply;
  };
}

/** Has every button that writes pressed twice, and notes its route for the reporter that counts them. */
export async function pressTwice(page: Page, testInfo: TestInfo) {
  await page.addInitScript(pressAgain, previews.source);
  page.on("request", (request) => {
    const { pathname, searchParams } = new URL(request.url());
    if (request.method() !== "GET" && !searchParams.has("dryRun"))
      testInfo.annotations.push({ type: "_write", description: `${request.method()} ${pathname}` });
  });
}
