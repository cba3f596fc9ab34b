import type { Dict } from "../../base/values/value.ts";
import { mapping } from "../fields.ts";
import { defineModule } from "../module.ts";
import { specErrors } from "./argument-spec.ts";

export const validateArgumentSpec = defineModule({
  name: "validate_argument_spec",
  summary: "Fails unless variables are as an argument spec says.",
  notes: "A role with `argument_specs` begins with it. A failure returns argument_errors.",
  example:
    "validate_argument_spec:\n  argument_spec:\n    mode: { choices: [drain, cordon], required: true }",
  fields: {
    argument_spec: mapping("For each variable: its type, choices, required, default, elements and options."),
    provided_arguments: mapping(
      "Values to check in place of the variables. The spec must name them all.",
    ).optional(),
    validate_args_context: mapping("Returned as it is.").optional(),
  },
  effect: "none",
  async inspect({ argument_spec: spec, provided_arguments: provided }, { scope }) {
    const values: Dict = new Map();
    for (const name of spec.keys()) {
      const value = scope.get(String(name));
      if (value !== undefined) values.set(name, value);
    }
    return specErrors(spec, new Map([...values, ...(provided ?? [])]));
  },
  plan({ argument_spec: spec, validate_args_context: context = new Map() }, errors) {
    const msg = `Validation of arguments failed:\n${errors.join("\n")}`;
    const verdict =
      errors.length > 0
        ? { failed: true, msg, argument_errors: errors, argument_spec_data: spec }
        : { msg: "The arg spec validation passed" };
    return { result: { validate_args_context: context, ...verdict } };
  },
});
