import { sh } from "../../../base/shell.ts";
import { listing, outputOf } from "../../../host/replies/output.ts";
import type { Package } from "../change.ts";
import { named } from "../state.ts";
import { type Host, type Restoration, rowsOf } from "./manager.ts";

/** rpm only warns when a script fails after its package is in place. */
export const FAILED_SCRIPTLET = /^.*(scriptlet failed|lua script failed|Error in \S+ scriptlet).*$/m;

export const withoutZeroEpoch = (version: string) => version.replace(/^0:/, "");

/** Rows of tab-separated fields, for all that rpm has or for these names. */
export async function queryRpm(host: Host, format: string, names: string[] = []): Promise<string[][]> {
  const output = await host.run(listing(sh`LC_ALL=C rpm -qa --qf ${format} ${names}`));
  // rpm lists nothing, and exits with 0, when it cannot open its database.
  const failed = /^error:/m.test(output.stderr.toString());
  return rowsOf(outputOf(failed ? { ...output, code: 1 } : output, "read rpm's database"));
}

/** Signing keys are in rpm's database too, and are no packages. */
export async function rpmPackages(host: Host): Promise<Package[]> {
  return (await queryRpm(host, "%{NAME}\\t%{ARCH}\\t%|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}\\n"))
    .filter(([name]) => name !== "gpg-pubkey")
    .map(([name = "", arch = "", version = ""]) => ({ name, arch, version: withoutZeroEpoch(version) }));
}

/** Installing a version replaces the other by itself, unless several stand side by side, as kernels do. */
export const toErase = ({ install, remove, wanted, now }: Restoration) =>
  remove.filter(({ name, arch }) => {
    const isOfSeveral = [wanted, now].some(
      (all) => named(all, name).filter((one) => one.arch === arch).length > 1,
    );
    return isOfSeveral || named(install, name).length === 0;
  });
