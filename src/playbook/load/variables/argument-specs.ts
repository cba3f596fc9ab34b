import { didYouMean } from "../../../base/errors/suggest.ts";
import type { Dict, Value } from "../../../base/values/value.ts";
import { validateArgumentSpec } from "../../../modules/flow/validate-argument-spec.ts";
import { toText } from "../../../template/index.ts";
import type { Task } from "../../model.ts";
import type { Context } from "../context.ts";
import type { Located } from "../located.ts";
import { staticText } from "../static-render.ts";
import { readTask } from "../task.ts";

const ENDINGS = [".yml", ".yaml", ".json"];

/** The `argument_specs` in the first file of this name that has one of YAML's endings. Null if there is no file. */
export function specsIn(at: Located, path: string): Located | undefined | null {
  const { session } = at;
  const file = session.sources.find(
    ENDINGS.map((ending) => path + ending),
    { optional: true },
  );
  return file === undefined ? null : session.open(file, at.place)?.get("argument_specs");
}

/** An option's prose may show `{{ }}` as an example, and must not be rendered. */
function withoutProse(options: Value): Value {
  if (!(options instanceof Map)) return options;
  const bare = (option: Dict): Dict =>
    new Map(
      [...option]
        .filter(([key]) => key !== "description")
        .map(([key, value]) => [key, key === "options" ? withoutProse(value) : value]),
    );
  return new Map([...options].map(([name, option]) => [name, option instanceof Map ? bare(option) : option]));
}

/** The task that Ansible puts first for a spec. `provided` are a role's parameters, which it must all declare. */
export function validationTask(spec: Located | undefined, provided: Dict, outer: Context): Task[] {
  if (!(spec?.value instanceof Map) || spec.value.size === 0) return [];
  const about = spec.get("short_description")?.value;
  const args = spec.withValue(
    new Map([
      ["argument_spec", withoutProse(spec.get("options")?.value ?? new Map())],
      ["provided_arguments", provided],
    ]),
  );
  const action = { name: validateArgumentSpec.name, entry: spec, written: [args], refused: [] };
  const context = { ...outer, playState: outer.playState.aside("spec"), tags: [...outer.tags, "always"] };
  const task = readTask(spec.withValue(new Map()), action, validateArgumentSpec, context, () => true);
  const name = `Validating arguments against arg spec '${spec.key}'${about ? ` - ${toText(about)}` : ""}`;
  return task ? [{ ...task, name }] : [];
}

/** For a play's `validate_argspec`. */
export function playValidation(
  keyword: Located | undefined,
  playName: string | undefined,
  context: Context,
): Task[] {
  if (!keyword || keyword.value === false) return [];
  if (keyword.value !== true && typeof keyword.value !== "string")
    return keyword.mustBe("true, false or a name") ?? [];
  const written = keyword.value === true ? playName : keyword.value;
  if (!written)
    return keyword.refuse("the play has no name to find its spec by", "name the play or the spec") ?? [];
  const name = staticText(keyword, written, context, "write the name out");
  if (name === undefined) return [];
  const path = `${keyword.file.replace(/\.\w+$/, "")}.meta`;
  const specs = specsIn(keyword, path);
  const spec = specs?.get(name);
  if (spec?.get("options")) return validationTask(spec, new Map(), context);
  const near = didYouMean(
    name,
    specs
      ?.children()
      .map(({ key }) => key)
      .filter((key) => key !== name) ?? [],
  );
  const hint = near ?? `write argument_specs: { "${name}": { options: {} } } there`;
  return keyword.refuse(`${path}.yml has no argument spec "${name}" with options`, hint) ?? [];
}
