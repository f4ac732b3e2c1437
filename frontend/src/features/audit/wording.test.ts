import { expect, test } from "vitest";
import { phraseOf } from "./wording";

test.each([
  ["server.update", "changed server"],
  ["grant.delete", "took a role from"],
  ["user.suspend", "suspended user"],
  ["user.resume", "ended the suspension of user"],
  ["connection.connect", "connected to"],
  ["delegation.delete", "stopped allowing launches on behalf of"],
  ["widget.create", "created widget"],
  ["server.frobnicate", "server.frobnicate"],
])("%s reads as %s", (action, phrase) => {
  expect(phraseOf(action)).toBe(phrase);
});

test("an action on a token reads by its kind, which older events lack", () => {
  expect(phraseOf("token.create", [{ field: "kind", after: "login" }])).toBe("got the login");
  expect(phraseOf("token.delete", [{ field: "kind", before: "confirmation" }])).toBe("ended the confirmation of");
  expect(phraseOf("token.create", [{ field: "name", after: "ci" }])).toBe("created API token");
});

test("a secret's next version reads as a new value", () => {
  const rotation = [{ field: "version", before: 1, after: 2 }];
  expect(phraseOf("secret.update", rotation)).toBe("set a new value of secret");
  expect(phraseOf("attachment.update", rotation)).toBe("changed package attachment");
});
