import type { Value } from "../../../base/values/value.ts";
import { at } from "../../../changes/object/json.ts";

/** The server leaves out a field that is empty, false or zero. A key with `$` steers a patch. */
function saysSomething(value: Value): boolean {
  if (value instanceof Map)
    return (
      !value.has("$patch") && [...value].some(([key, item]) => !/^\$/.test(`${key}`) && saysSomething(item))
    );
  return Array.isArray(value) ? value.some(saysSomething) : Boolean(value);
}

/** The fields that were sent and that the server has dropped. Before Kubernetes 1.25, it does not warn of them. */
export function unknownFields(sent: Value, kept: Value | undefined, path = ""): string[] {
  // A Secret's `stringData` becomes its `data`.
  if (!saysSomething(sent) || path === "stringData") return [];
  if (kept === undefined) return [path];
  if (sent instanceof Map && kept instanceof Map)
    return [...sent].flatMap(([key, item]) =>
      /^\$/.test(`${key}`) ? [] : unknownFields(item, kept.get(key), `${path}${path && "."}${key}`),
    );
  if (!Array.isArray(sent) || !Array.isArray(kept)) return [];
  // A patch may merge a list, so an item is compared with the one that fits it best.
  return sent.flatMap((item, index) => {
    const alike = kept.filter((one) => at(one, "name") === at(item, "name"));
    const found = alike.map((one) => unknownFields(item, one, `${path}[${index}]`));
    return found.sort((a, b) => a.length - b.length)[0] ?? [];
  });
}
