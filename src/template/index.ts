export { analyse } from "./analyse.ts";
export { TemplateError } from "./error.ts";
export { OMIT } from "./interpreter.ts";
export { LazyDict, lazyDict } from "./lazy-dict.ts";
export { dumpJson, parseJson } from "./library/json.ts";
export { environmentVariable } from "./library/lookups.ts";
export { toBool } from "./library/scalars.ts";
export { loopPosition } from "./loop-position.ts";
export { isTrue } from "./python/kinds.ts";
export { splitLines, strip, toText } from "./python/text.ts";
export {
  allMatches,
  expandReplacement,
  firstMatch,
  pythonRegex,
  regexReplace,
  withTimeLimit,
} from "./regex/regex.ts";
export { evaluate, holds, render, renderDeep, renderShell, renderText } from "./render.ts";
export type { Scope } from "./scope.ts";
export { isTemplate } from "./syntax/template.ts";
export { textsIn } from "./texts.ts";
