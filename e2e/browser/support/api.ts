import type { APIRequestContext } from "@playwright/test";
import type { Schema } from "../../../frontend/src/api/types";

export type { Schema };

export interface Account {
  email: string;
  password: string;
}

/** Arranges and checks state through the API. A refusal fails the test. */
export class Api {
  constructor(private readonly request: APIRequestContext) {}

  private async send<Reply>(method: string, path: string, data?: unknown): Promise<Reply> {
    const reply = await this.request.fetch(`/api/v1${path}`, { method, data });
    const text = await reply.text();
    if (!reply.ok()) throw new Error(`${method} ${path} answered ${reply.status()}: ${text}`);
    return text && JSON.parse(text);
  }

  get = <Reply>(path: string) => this.send<Reply>("GET", path);
  post = <Reply>(path: string, body?: unknown) => this.send<Reply>("POST", path, body);
  put = <Reply>(path: string, body: unknown) => this.send<Reply>("PUT", path, body);
  delete = (path: string) => this.send("DELETE", path);

  signIn(account: Account) {
    return this.post("/auth/login", account);
  }

  /** Creates a user who holds one role. */
  async addUser(role: string, place: { project?: string; environment?: string } = {}): Promise<Account> {
    const account = { email: `${role}@example.com`, password: "a password for tests" };
    await this.post("/users", account);
    await this.post("/grants", { user: account.email, role, ...place });
    return account;
  }

  /** Creates a server in a collection, such as /mcp-servers, then trusts and enables it. */
  async addTrustedServer(collection: string, spec: Schema<"ServerSpec">) {
    const { digest } = await this.post<Schema<"Server">>(collection, spec);
    await this.put(`${collection}/${spec.name}/trust`, { digest, enable: true });
  }
}
