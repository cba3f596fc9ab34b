import type { Value } from "../../base/values/value.ts";
import type { Builtin } from "../library/builtin.ts";
import type { Global } from "../library/functions.ts";
import type { Operator } from "../python/arithmetic.ts";
import type { COMPARISONS } from "../python/compare.ts";

export type Comparison = keyof typeof COMPARISONS;

export interface Arguments {
  args: Expression[];
  named: [string, Expression][];
}

export type Expression =
  | { kind: "constant"; value: Value }
  | { kind: "name"; name: string }
  | { kind: "list" | "tuple" | "concat"; items: Expression[] }
  | { kind: "dict"; entries: [Expression, Expression][] }
  | { kind: "item"; owner: Expression; key: Expression; spelling: string }
  | { kind: "slice"; owner: Expression; bounds: [Expression, Expression, Expression] }
  | { kind: "not" | "negative" | "positive"; operand: Expression }
  | { kind: "and" | "or"; left: Expression; right: Expression }
  | { kind: "arithmetic"; operator: Operator; left: Expression; right: Expression }
  | { kind: "compare"; first: Expression; rest: [Comparison, Expression][] }
  | { kind: "choice"; condition: Expression; yes: Expression; no?: Expression }
  | ({ kind: "filter" | "test" | "method"; name: string; target: Builtin; input: Expression } & Arguments)
  | ({ kind: "call"; target: Global } & Arguments)
  /** A call of a macro, or of something else that is known only when the template runs. */
  | ({ kind: "invoke"; callee: Expression } & Arguments)
  /** `*list` among arguments. `**dict` is a named argument, whose name is `**`. */
  | { kind: "spread"; operand: Expression }
  | Macro
  /** A `{{ }}` that stands bare in a condition. */
  | { kind: "spliced"; operand: Expression }
  /** A string literal with `{{ }}` inside, in a condition or a lookup's argument. */
  | { kind: "template"; body: Statement[] }
  /** What stands between `set` and `endset`. */
  | { kind: "captured"; body: Statement[] };

export interface Macro {
  kind: "macro";
  name: string;
  parameters: [name: string, otherwise?: Expression][];
  body: Statement[];
  /** Which of `varargs`, `kwargs` and `caller` its body names. */
  takes: string[];
}

/** Names another template, which is parsed with this one's `#jinja2:` settings. */
export interface Reference {
  template: Expression;
  dialect: string;
}

interface Tag {
  /** Only in a template file. */
  line?: number;
}

export interface Output extends Tag {
  kind: "output";
  value: Expression;
  source: string;
}

/** One name, the names that a pair or longer list is unpacked into, or an attribute of a namespace. */
export type Target = string | Target[] | { namespace: string; attribute: string };

export type Statement = Tag &
  (
    | { kind: "text"; text: string }
    | Output
    | { kind: "if"; condition: Expression; body: Statement[]; otherwise: Statement[] }
    | {
        kind: "for";
        target: Target;
        items: Expression;
        condition?: Expression;
        recursive: boolean;
        body: Statement[];
        otherwise: Statement[];
      }
    | { kind: "set"; target: Target; value: Expression }
    | { kind: "with"; names: [Target, Expression][]; body: Statement[] }
    | ({ kind: "include"; optional: boolean; withContext: boolean } & Reference)
    | ({ kind: "import"; names: string | [name: string, alias: string][]; withContext: boolean } & Reference)
    | ({ kind: "extends" } & Reference)
    | { kind: "block"; name: string; scoped: boolean; body: Statement[] }
  );
