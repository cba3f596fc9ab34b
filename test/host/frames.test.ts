import fc from "fast-check";
import { expect, test } from "vitest";
import { FrameReader } from "../../src/host/replies/frames.ts";

const nonce = (index) => `3f2a9c1e-${index}`;
/** Output that comes as close to a frame's end as it can without knowing the nonce. */
const output = fc
  .array(
    fc.oneof(
      fc.uint8Array().map(Buffer.from),
      fc.constantFrom("\n", "\n3f2a9c1e-", "\n3f2a9c1e-x 0 ended\n").map(Buffer.from),
    ),
  )
  .map((parts) => Buffer.concat(parts));

test("frames come out whole and within their limit, however the stream is split", () => {
  const property = fc.property(
    fc.array(output),
    fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
    fc.nat(200),
    (outputs, sizes, limit) => {
      const reader = new FrameReader();
      const frames = [];
      for (const index of outputs.keys()) reader.expect(nonce(index), limit, (frame) => frames.push(frame));
      const stream = Buffer.concat(
        outputs.flatMap((bytes, index) => [bytes, Buffer.from(`\n${nonce(index)} ${index} ended\n`)]),
      );
      for (let at = 0, turn = 0; at < stream.length; at += sizes[turn++ % sizes.length]) {
        reader.push(stream.subarray(at, at + sizes[turn % sizes.length]));
      }
      expect(frames).toEqual(
        outputs.map((bytes, index) => ({
          bytes: bytes.subarray(0, limit),
          cut: bytes.length > limit,
          trailer: `${index} ended`,
        })),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("what comes while no reply is awaited is dropped", () => {
  const reader = new FrameReader();
  const frames = [];
  reader.push(Buffer.from("a stray line\n"));
  reader.expect("n", 100, (frame) => frames.push(frame.bytes.toString()));
  reader.push(Buffer.from("reply\nn 0\n"));
  expect(frames).toEqual(["reply"]);
});
