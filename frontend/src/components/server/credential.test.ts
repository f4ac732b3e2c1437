import { expect, test } from "vitest";
import { separated } from "./credential";

const form = { header: "Authorization", prefix: "Bearer " };

test.each([
  ["Bearer t0k", "Authorization", "Bearer "],
  [" bearer  t0k\n", "Authorization", "Bearer "],
  ["Bearer Bearer t0k", "Authorization", "Bearer "],
  ['"Bearer t0k"', "Authorization", "Bearer "],
  ["Authorization: Bearer t0k", "Authorization", "Bearer "],
  ["authorization:Bearer t0k", "Authorization", "Bearer "],
  ['"Authorization": "Bearer t0k",', "Authorization", "Bearer "],
  ["-H 'Authorization: Bearer t0k'", "Authorization", "Bearer "],
  ["Basic t0k", "Authorization", "Basic "],
  ["Authorization: t0k", "Authorization", ""],
  ["X-Api-Key: t0k", "X-Api-Key", ""],
])("%j is sent once", (value, header, prefix) => {
  expect(separated({ ...form, value })).toEqual({ header, prefix, value: "t0k" });
});

test.each(["t0k", "Bearert0k", "1234:abcd", "x-ray:abcd", "user: pass", "two words", "Bearer", ""])(
  "%j is all secret",
  (value) => expect(separated({ ...form, value })).toEqual({ ...form, value }),
);

test("the form's own header and prefix are known too", () => {
  const own = { header: "Access", prefix: "Key " };
  expect(separated({ ...own, value: "key t0k" })).toEqual({ ...own, value: "t0k" });
  expect(separated({ ...own, value: "Access: Key t0k" })).toEqual({ ...own, value: "t0k" });
});
