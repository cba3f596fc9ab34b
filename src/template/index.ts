export { analyse } from "./analyse.ts";
export { TemplateError } from "./error.ts";
export { evaluateTogether } from "./evaluation.ts";
export { LazyDict, lazyDict } from "./lazy-dict.ts";
export { FILTERS } from "./library/filters.ts";
export { dumpJson, parseJson } from "./library/json.ts";
export { toBool } from "./library/scalars.ts";
export { TESTS } from "./library/tests.ts";
export { LOOKUPS } from "./lookups/lookups.ts";
export { environmentVariable } from "./lookups/outside.ts";
export { type Plugin, type PluginKind, usePlugins } from "./plugins.ts";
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
export {
  evaluate,
  holds,
  loopItems,
  render,
  renderDeep,
  renderShell,
  renderText,
  renderVariable,
} from "./render.ts";
export { OMIT } from "./run/evaluator.ts";
export { loopPosition } from "./run/loop.ts";
export { amended, type ReadOptions, type Scope, type Varying, withFallbacks } from "./scope.ts";
export { isTemplate } from "./syntax/template.ts";
export { textsIn } from "./texts.ts";
