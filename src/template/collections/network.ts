import { isIPv4, isIPv6, SocketAddress } from "node:net";
import { fail } from "../error.ts";

export type Version = 4 | 6;

const widthOf = (version: Version) => (version === 4 ? 32 : 128);

function wordsOf(text: string): string[] {
  const dotted = text.replace(/\d+\.\d+\.\d+\.\d+$/, (tail) =>
    numberOf(tail, 4).toString(16).padStart(8, "0").replace(/.{4}/, "$&:"),
  );
  const [head = [], tail = []] = dotted.split("::").map((half) => half.split(":").filter(Boolean));
  return [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
}

function numberOf(text: string, version: Version): bigint {
  return version === 4
    ? text.split(".").reduce((total, part) => (total << 8n) + BigInt(part), 0n)
    : wordsOf(text).reduce((total, word) => (total << 16n) + BigInt(`0x${word}`), 0n);
}

/** An IP address with the length of its prefix. Node checks and spells addresses. */
export class Network {
  readonly width: number;
  readonly size: bigint;
  readonly first: bigint;
  readonly last: bigint;

  constructor(
    readonly version: Version,
    readonly address: bigint,
    readonly prefix: number = widthOf(version),
  ) {
    this.width = widthOf(version);
    this.size = 1n << BigInt(this.width - prefix);
    this.first = address - (address % this.size);
    this.last = this.first + this.size - 1n;
  }

  static of(version: Version, address: bigint, prefix: number = widthOf(version)): Network | undefined {
    const fits =
      address >= 0n &&
      address >> BigInt(widthOf(version)) === 0n &&
      prefix >= 0 &&
      prefix <= widthOf(version);
    return fits ? new Network(version, address, prefix) : undefined;
  }

  /** An address, which a prefix, a netmask or a hostmask may follow. */
  static parse(text: string): Network | undefined {
    const [written = "", after, extra] = text.split("/");
    const version = isIPv4(written) ? 4 : isIPv6(written) && !written.includes("%") ? 6 : undefined;
    if (!version || extra !== undefined) return undefined;
    const address = numberOf(written, version);
    if (after === undefined || /^\s*\+?\d+\s*$/.test(after))
      return Network.of(version, address, after ? Number(after) : undefined);
    const mask = Network.parse(after);
    const prefix = mask?.version === version ? mask.prefixAsMask() : undefined;
    return prefix === undefined ? undefined : new Network(version, address, prefix);
  }

  /** The prefix that the address stands for, if it is a netmask or a hostmask. */
  prefixAsMask(): number | undefined {
    const bits = this.address.toString(2).padStart(this.width, "0");
    return (/^(1*)0*$/.exec(bits) ?? /^(0*)1*$/.exec(bits))?.[1]?.length;
  }

  /** Spells an address of its version. */
  spell(address = this.address): string {
    if (!Network.of(this.version, address)) fail("the address is out of range");
    if (this.version === 4) return [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 255n).join(".");
    const full = address
      .toString(16)
      .padStart(32, "0")
      .replace(/.{4}(?!$)/g, "$&:");
    return new SocketAddress({ address: full, family: "ipv6" }).address;
  }

  withPrefix(address = this.address): string {
    return `${this.spell(address)}/${this.prefix}`;
  }

  get netmask(): bigint {
    return (1n << BigInt(this.width)) - this.size;
  }

  /** The first and last address that a host can have. Undefined for a single address. */
  get usable(): [bigint, bigint] | undefined {
    if (this.size === 1n) return undefined;
    return this.size === 2n ? [this.first, this.last] : [this.first + 1n, this.last - 1n];
  }

  /** The address, if a host of this network can have it. */
  ifUsable(address: bigint): string | null {
    const { usable } = this;
    return usable && address >= usable[0] && address <= usable[1] ? this.spell(address) : null;
  }

  /** Counts from the end if negative. */
  nth(index: bigint): bigint | undefined {
    if (index >= this.size || index < -this.size) return undefined;
    return index < 0n ? this.last + index + 1n : this.first + index;
  }

  holds(other: Network): boolean {
    return other.version === this.version && other.first >= this.first && other.last <= this.last;
  }

  /** `ranges` are set apart by spaces. */
  isIn(ranges: string): boolean {
    return ranges
      .split(" ")
      .some((range) => Network.parse(range)?.holds(new Network(this.version, this.address)));
  }
}
