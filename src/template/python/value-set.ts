import { Unreadable, type Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { LazyDict } from "../lazy-dict.ts";
import { equal } from "./compare.ts";
import { isNumeric, magnitude, read } from "./kinds.ts";

/** The same for equal values, and seldom for others. Undefined if a part is unknown, or costly to read. */
function hashOf(value: Value): string | undefined {
  spend(1);
  if (typeof value === "string") return value;
  if (value instanceof Unreadable || value instanceof LazyDict) return undefined;
  if (isNumeric(value)) return String(Number(magnitude(value)));
  if (value === null) return "";
  const parts = Array.isArray(value) ? value.map(hashOf) : Array.from(value, hashOf).sort();
  return parts.includes(undefined) ? undefined : `[${parts}]`;
}

/** Text and integers stand for themselves. */
function plainOf(value: Value): string | number | undefined {
  const plain = isNumeric(value) ? magnitude(value) : read(value);
  return typeof plain === "string" || Number.isSafeInteger(plain) ? (plain as string | number) : undefined;
}

/** Values by Python's equality. They are hashed, so that set operations take linear time. */
export class ValueSet {
  private readonly plain = new Set<string | number>();
  private readonly others = new Map<string | undefined, Value[]>();

  constructor(values: readonly Value[] = []) {
    for (const value of values) this.add(value);
  }

  has(value: Value): boolean {
    const plain = plainOf(value);
    return plain === undefined ? this.hasOther(value, hashOf(value)) : this.plain.has(plain);
  }

  /** True if the value is new. */
  add(value: Value): boolean {
    const plain = plainOf(value);
    if (plain !== undefined) return !this.plain.has(plain) && Boolean(this.plain.add(plain));
    const hash = hashOf(value);
    if (this.hasOther(value, hash)) return false;
    const alike = this.others.get(hash) ?? [];
    this.others.set(hash, alike);
    alike.push(value);
    return true;
  }

  /** A value without a hash may equal any other. */
  private hasOther(value: Value, hash: string | undefined): boolean {
    const hashes = hash === undefined ? [...this.others.keys()] : [hash, undefined];
    return hashes.some((one) => {
      const alike = this.others.get(one) ?? [];
      spend(alike.length);
      return alike.some((other) => equal(other, value));
    });
  }
}
