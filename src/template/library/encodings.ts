import { Refusal } from "../../base/errors/problem.ts";
import type { Value } from "../../base/values/value.ts";
import { parseYaml } from "../../yaml/yaml.ts";
import { fail } from "../error.ts";
import { operate } from "../python/arithmetic.ts";
import { asInteger, asString, isTrue, members } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import { type Builtins, builtin } from "./builtin.ts";
import { dumpYaml } from "./dump-yaml.ts";
import { dumpJson, parseJson } from "./json.ts";

const ENCODINGS = new Map<string, BufferEncoding>([
  ["utf8", "utf8"],
  ["utf16le", "utf16le"],
  ["latin1", "latin1"],
]);

function encodingOf(name: Value): BufferEncoding {
  const encoding = ENCODINGS.get(asString(name).toLowerCase().replace(/[-_]/g, ""));
  return encoding ?? fail(`the encoding ${name} is not supported`, "use utf-8, utf-16-le or latin-1");
}

function decodeBase64(text: Value, encoding: Value = "utf-8", urlSafe: Value = false): string {
  const usual = isTrue(urlSafe) ? toText(text).replaceAll("-", "+").replaceAll("_", "/") : toText(text);
  const digits = usual.replace(/[^A-Za-z\d+/=]/g, "");
  if (digits.length % 4 !== 0 || !/^[^=]*={0,2}$/.test(digits)) fail("the text is not valid base64");
  return Buffer.from(digits, "base64").toString(encodingOf(encoding));
}

function fromYaml(text: Value): Value {
  try {
    return typeof text === "string" ? parseYaml(text.replaceAll("\r\n", "\n"), "text").value : text;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return fail(`${error.message}, on line ${error.problems[0]?.place?.line} of the text`);
  }
}

/** A `---` at the start of a line begins a document wherever it stands. */
function fromYamlAll(text: Value): Value {
  if (typeof text !== "string") return text ?? [];
  const documents = text.split(/^(?=---(?:\s|$))|(?<=^\.\.\.[ \t\r]*\n)/m);
  return documents.filter((one) => /^[ \t]*[^\s#%]/m.test(one)).map(fromYaml);
}

function marginOf(indent: Value): string | undefined {
  if (indent === null) return undefined;
  return typeof indent === "string" ? indent : asString(operate("*", " ", indent));
}

const toJson = (usualIndent: Value, usuallySorted: boolean) =>
  builtin(
    "indent? sort_keys? ensure_ascii? separators?",
    (value, indent = usualIndent, sortKeys = usuallySorted, ascii = true, separators = null) => {
      const [comma = null, colon = null] = separators === null ? [] : members(separators);
      return dumpJson(value, {
        margin: marginOf(indent),
        sortKeys: isTrue(sortKeys),
        ascii: isTrue(ascii),
        separators: separators === null ? undefined : [asString(comma), asString(colon)],
      });
    },
  );

/** libyaml puts its own defaults in place of sizes that it cannot use. */
function yamlSizes(wantedIndent: number, width: number) {
  const indent = wantedIndent > 1 && wantedIndent < 10 ? wantedIndent : 2;
  if (width < 0) return { indent, width: Infinity };
  return { indent, width: width > indent * 2 ? width : 80 };
}

const toYaml = (usualIndent: number, usualFlow: Value) =>
  builtin(
    "indent? width? sort_keys? default_flow_style? explicit_start?",
    (value, indent = usualIndent, width = 80, sortKeys = true, flow = usualFlow, explicitStart = false) => {
      const text = dumpYaml(value, {
        ...yamlSizes(asInteger(indent), asInteger(width)),
        sortKeys: isTrue(sortKeys),
        flow: flow === null ? null : isTrue(flow),
      });
      return isTrue(explicitStart) ? `---\n${text}` : text;
    },
  );

export const encodingFilters: Builtins = {
  b64encode: builtin("encoding? urlsafe?", (text, encoding = "utf-8", urlSafe = false) => {
    const digits = Buffer.from(toText(text), encodingOf(encoding)).toString("base64");
    return isTrue(urlSafe) ? digits.replaceAll("+", "-").replaceAll("/", "_") : digits;
  }),
  b64decode: builtin("encoding? urlsafe?", decodeBase64),
  from_json: builtin("", (text) => parseJson(asString(text))),
  from_yaml: builtin("", fromYaml),
  from_yaml_all: builtin("", fromYamlAll),
  to_json: toJson(null, false),
  to_nice_json: toJson(4, true),
  to_yaml: toYaml(2, null),
  to_nice_yaml: toYaml(4, false),
};
