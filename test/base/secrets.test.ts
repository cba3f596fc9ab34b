import { expect, test } from "vitest";
import { HIDDEN, Secrets } from "../../src/base/secrets.ts";

test.each([
  ["hide", (secrets: Secrets) => secrets.hide("sesame")],
  ["learnNumbered", (secrets: Secrets) => secrets.learnNumbered("0123456789", "sesame")],
])("a text that held no secret is searched again after %s", (_, learn) => {
  const secrets = new Secrets();
  secrets.hide("another");
  expect(secrets.mask("open sesame")).toBe("open sesame");
  learn(secrets);
  expect(secrets.mask("open sesame")).toBe(`open ${HIDDEN}`);
});

test("a long run of spaces is masked in linear time, and a key after it is still found", () => {
  const spaces = " ".repeat(1_000_000);
  expect(new Secrets().mask(`client-key-data:${spaces}${"k".repeat(20)}`)).toBe(
    `client-key-data:${spaces}‹hidden›`,
  );
});
