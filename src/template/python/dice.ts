import { createHash } from "node:crypto";
import type { Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { drawBits } from "../evaluation.ts";
import { expected } from "./kinds.ts";

/** Gives a whole number from 0 up to, and not including, `limit`. */
export type Dice = (limit: bigint) => bigint;

const SIZE = 624;

/** The Mersenne Twister, seeded with an array as its authors' `init_by_array` does. */
function twister(key: number[]): () => number {
  const state = new Uint32Array(SIZE);
  const at = (index: number) => state[index] ?? 0;
  const spread = (index: number, factor: number) => Math.imul(at(index - 1) ^ (at(index - 1) >>> 30), factor);
  state[0] = 19650218;
  for (let index = 1; index < SIZE; index++) state[index] = spread(index, 1812433253) + index;
  let index = 1;
  const mix = (factor: number, added: number) => {
    state[index] = (at(index) ^ spread(index, factor)) + added;
    if (++index < SIZE) return;
    state[0] = at(SIZE - 1);
    index = 1;
  };
  for (let round = 0; round < Math.max(SIZE, key.length); round++)
    mix(1664525, (key[round % key.length] ?? 0) + (round % key.length));
  for (let round = 1; round < SIZE; round++) mix(1566083941, -index);
  state[0] = 0x80000000;
  let next = 0;
  return () => {
    const joined = (at(next) & 0x80000000) | (at((next + 1) % SIZE) & 0x7fffffff);
    state[next] = at((next + 397) % SIZE) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    let word = at(next);
    next = (next + 1) % SIZE;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  };
}

function wordsOf(seed: Value): number[] {
  if (typeof seed !== "string" && typeof seed !== "number" && typeof seed !== "bigint")
    return expected("text or an integer as the seed", seed);
  const hex =
    typeof seed === "string"
      ? Buffer.from(seed).toString("hex") + createHash("sha512").update(seed).digest("hex")
      : BigInt(seed).toString(16).replace("-", "");
  spend(SIZE + hex.length);
  const digits = hex.replace(/^0+(?=.)/, "");
  const words = digits.padStart(Math.ceil(digits.length / 8) * 8, "0").match(/.{8}/g) ?? [];
  return words.map((word) => Number.parseInt(word, 16)).reverse();
}

/** With a seed, it rolls as Python's `Random(seed)` does. */
export function diceOf(seed: Value, kind: "random" | "password" = "random"): Dice {
  const word = seed === null ? () => Number(drawBits(kind) & 0xffffffffn) : twister(wordsOf(seed));
  return (limit) => {
    const bits = limit.toString(2).length;
    for (;;) {
      let rolled = 0n;
      for (let low = 0; low < bits; low += 32) {
        spend(20);
        rolled |= BigInt(word() >>> Math.max(0, low + 32 - bits)) << BigInt(low);
      }
      if (rolled < limit) return rolled;
    }
  };
}

export function pick<T>(items: readonly T[], dice: Dice): T | undefined {
  return items.length === 0 ? undefined : items[Number(dice(BigInt(items.length)))];
}
