import { expect, type Page } from "@playwright/test";
import openapi from "../../openapi/openapi.json" with { type: "json" };
import type { Api, Schema } from "./support/api";
import { brief, type Crawler, test } from "./support/crawl";
import { launchTask, names, type Sample } from "./support/sample";

const places = {
  installation: {},
  project: { project: names.project },
  environment: { project: names.project, environment: names.environment },
};

/** Each built-in role, where it is usually granted. */
const roles: Record<string, keyof typeof places> = {
  viewer: "project",
  developer: "project",
  "environment-admin": "environment",
  "project-admin": "project",
  "project-owner": "project",
  launcher: "installation",
  admin: "installation",
};

async function builtInRoles(api: Api) {
  return (await api.get<{ items: Schema<"Role">[] }>("/roles")).items.filter(({ builtIn }) => builtIn);
}

function look(page: Page) {
  return page.evaluate(() => ({
    text: [...document.querySelectorAll("p, h1, [role=alert]")].map(({ textContent }) => textContent).join("\n"),
    title: document.querySelector("h1")?.textContent,
    links: [...document.querySelectorAll("a[href^='/']:not([href^='/api/'], [href$='.json'])")].map(
      (link) => link.getAttribute("href") ?? "",
    ),
  }));
}

/** What a page says when it could not read something. */
const refusal = /^(Not found|You cannot see this|This page could not be shown)$|There is no (project|environment) .*/m;

/** Opens every route, and then whatever those pages link to, as whoever is signed in. Returns what went wrong. */
async function crawl(crawler: Crawler, sample: Sample, addresses?: string[]): Promise<string[]> {
  const { page } = crawler;
  const refused: string[] = [];
  page.on("response", (reply) => {
    const { pathname } = new URL(reply.url());
    // Only the API can say that an attempt or an invitation has ended.
    if (reply.status() >= 400 && !/(expired|invitation-preview)$/.test(pathname))
      refused.push(`${reply.status()} ${pathname}`);
  });
  const isHidden = async (path: string) => !(await page.request.get(`/api/v1${path}`)).ok();
  const hidden: string[] = [];
  for (const path of [`/projects/${names.project}`, `/tasks/${sample.task}`])
    if (await isHidden(path)) hidden.push(path);

  const findings = new Set<string>();
  const outcomes = new Map<string, string | undefined>();
  const offers = new Map<string, string>();
  async function visit(address: string) {
    await crawler.visit(address);
    const { text, title, links } = await look(page);
    outcomes.set(address, refusal.exec(text)?.[0]);
    for (const link of links) if (!offers.has(link)) offers.set(link, address);
    // What someone may not know of is not found, and only the API can say so.
    const unknown = hidden.find((path) => address.startsWith(path));
    for (const request of refused.splice(0)) {
      if (!unknown || request !== `404 /api/v1${unknown}`) findings.add(`${address} was refused ${request}`);
    }
    const explained = unknown || address.endsWith("/expired") || (title === "No access" && /Ask an? /.test(text));
    if (outcomes.get(address) && !explained) findings.add(`${address} says "${outcomes.get(address)}"`);
  }

  for (const address of addresses ?? (await crawler.addresses(sample))) {
    if (!hidden.some((path) => address.includes(`project=${path.split("/")[2]}`))) await visit(address);
  }
  // Links that differ only in a filter or an ID lead to the same page.
  const pageOf = (link: string) => link.replace(/\?.*/, "").replace(/^\/tasks\/(?!new)[^/]+/, "/tasks/:id");
  const followed = new Set([...outcomes].filter(([, outcome]) => !outcome).map(([address]) => pageOf(address)));
  for (const [link, from] of offers) {
    if (followed.has(pageOf(link))) continue;
    followed.add(pageOf(link));
    if (!outcomes.has(link)) await visit(link);
    if (outcomes.get(link) && link !== from)
      findings.add(`${from} links to ${link}, which says "${outcomes.get(link)}"`);
  }
  return [...findings].map(brief);
}

// Nothing is looked at here, and drawing takes most of the time.
test.beforeEach(({ crawler }) =>
  crawler.page.evaluate(() => document.body.style.setProperty("content-visibility", "hidden")),
);
test.afterEach(({ crawler }) => crawler.page.evaluate(() => document.body.style.setProperty("content-visibility", "")));

let users = 0;

/** Signs in as a new user with at most one grant, who has a task of their own if they may launch one. */
async function become(crawler: Crawler, api: Api, sample: Sample, grant?: Omit<Schema<"GrantSpec">, "user">) {
  const account = { email: `user${++users}@example.com`, password: "a password for tests" };
  await api.post("/users", account);
  if (grant) await api.post("/grants", { user: account.email, ...grant });
  const own = await crawler.signIn(account);
  const { permissionsAnywhere } = await own.get<Schema<"Me">>("/me");
  const launches = permissionsAnywhere.includes("tasks:create") && (grant?.project ?? names.project) === names.project;
  return launches ? { ...sample, task: (await launchTask(own)).id } : sample;
}

test("no built-in role is left out here", async ({ installation: { api } }) => {
  expect((await builtInRoles(api)).map(({ name }) => name).sort()).toEqual(Object.keys(roles).sort());
});

test("every page fits someone with no grant", async ({ crawler, installation: { api, sample } }) => {
  expect(await crawl(crawler, await become(crawler, api, sample))).toEqual([]);
});

test("every page fits a project whose environments have all been deleted", async ({
  crawler,
  installation: { api, sample, upstream },
}) => {
  await api.post("/projects", { name: "bare" });
  await api.post("/projects/bare/mcp-servers", { name: names.projectServer, url: upstream.url });
  await api.put(`/projects/bare/packages/${names.package}`, { version: "1.0.0" });
  await api.delete("/projects/bare/environments/default");
  await become(crawler, api, sample, { role: "project-owner", project: "bare" });
  const addresses = (await crawler.addresses(sample))
    .filter((address) => !address.includes(names.environment) && !address.endsWith("/untrusted"))
    .map((address) => address.replace(names.project, "bare"));
  expect.soft(await crawl(crawler, sample, addresses)).toEqual([]);
  await crawler.visit("/projects/bare");
  await expect.soft(crawler.page.locator("main")).toContainText("No environments");
  await api.delete("/projects/bare");
});

for (const [role, place] of Object.entries(roles)) {
  test(`every page fits the role ${role}`, async ({ crawler, installation: { api, sample } }) => {
    expect(await crawl(crawler, await become(crawler, api, sample, { role, ...places[place] }))).toEqual([]);
  });
}

for (const permission of openapi.components.schemas.Permission.enum as Schema<"Permission">[]) {
  test(`every page fits a holder of only ${permission}`, async ({ crawler, installation: { api, sample } }) => {
    const role = permission.replace(":", "-");
    await api.post("/roles", { name: role, permissions: [permission] });
    // What only the admin holds concerns no one project.
    const holders = (await builtInRoles(api)).filter(({ permissions }) => permissions.includes(permission));
    for (const place of holders.length > 1 ? (["project", "environment"] as const) : (["installation"] as const)) {
      const findings = await crawl(crawler, await become(crawler, api, sample, { role, ...places[place] }));
      expect.soft(findings, `on the ${place}`).toEqual([]);
    }
  });
}
