import type { HostReader } from "../../host/reader.ts";
import type { Overlay } from "../overlay.ts";
import { type Package, packagesChangeSchema } from "./change.ts";
import { named } from "./state.ts";

const keyOf = (name: string) => `package ${name}`;

/** Has the rest of a dry run see these packages in the place of those that have the names. */
export function drawPackages(overlay: Overlay, names: string[], packages: Package[]): void {
  for (const name of names) overlay.settings.set(keyOf(name), JSON.stringify(named(packages, name)));
}

/** Undefined if the dry run has planned nothing for the name, as in a real run. */
export function plannedState(host: Pick<HostReader, "planned">, name: string): Package[] | undefined {
  const drawn = host.planned(keyOf(name));
  return drawn === undefined ? undefined : packagesChangeSchema.shape.after.parse(JSON.parse(drawn));
}
