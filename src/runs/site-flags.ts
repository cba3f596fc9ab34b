import { resolve } from "node:path";
import { quote } from "../base/shell.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { TransportOptions } from "../transport/transport.ts";

/** The flags that say which hosts a command is for, and how to log in to them. */
export interface SiteFlags {
  inventory?: string[];
  limit?: string;
  user?: string;
  privateKey?: string;
  become?: boolean;
  askPass?: boolean;
  askBecomePass?: boolean;
  transport?: TransportOptions["kind"];
}

/** Those that another command needs to reach the same site, quoted. They hold from any folder. */
export function spellSiteFlags(flags: SiteFlags, { sources }: Inventory): string {
  const { inventory: given, user, privateKey, become, askPass, askBecomePass, transport = "auto" } = flags;
  const valued = (flag: string, value?: string) => (value === undefined ? [] : [flag, value]);
  return [
    ...(given ? sources : []).flatMap((source) => ["-i", source]),
    ...valued("-u", user),
    ...valued("--private-key", privateKey),
    ...(become ? ["-b"] : []),
    ...(askPass ? ["-k"] : []),
    ...(askBecomePass ? ["-K"] : []),
    ...(transport === "auto" ? [] : ["--transport", transport]),
  ]
    .map(quote)
    .join(" ");
}

/** A resume may start in another folder. */
export const keyPath = (given: string) => (given.startsWith("~") ? given : resolve(given));
