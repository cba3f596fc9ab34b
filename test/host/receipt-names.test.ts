import { expect, test } from "vitest";
import { parseReceiptName, receiptName } from "../../src/host/receipt.ts";

// A take-over learns from these names what another machine has begun.
test.each([{}, { undo: 2 }, { part: 3 }, { undo: 2, part: 3 }, { step: 4 }])(
  "the name of a receipt with %o leads back to its change",
  (more) => {
    const name = receiptName({ run: "r", boot: "b", id: 17, ...more });
    expect(parseReceiptName(name)).toEqual({ id: 17, undo: more.undo ?? 0 });
  },
);
