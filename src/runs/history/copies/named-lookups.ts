import { holdsCredential, isCredentialName } from "../../../base/text/credentials.ts";
import type { Key } from "../../../base/values/value.ts";
import { ifKnown } from "../../../engine/host-error.ts";
import type { Site } from "../../../engine/variables/site.ts";
import { Variables } from "../../../engine/variables/variables.ts";
import { PASSWORD_VARIABLES, variableSets } from "../../../inventory/snapshot.ts";
import type { Include, Meta, Play, Task } from "../../../playbook/model.ts";
import { lookUpFile } from "../../../playbook/task-files.ts";
import { type Layer, VariablesRead } from "../../../playbook/variable-flow.ts";
import { mayBeHidden } from "../../../playbook/walk.ts";
import { amended, evaluate, renderText, type Scope } from "../../../template/index.ts";

const CALL = /\b(?:lookup|query|q)\(\s*['"][\w.]*(?:file|fileglob|first_found|template|ini|password)['"]/g;

/** A text with a lookup of files in it. */
interface Found {
  text: string;
  /** It stands under a credential's name. */
  secret: boolean;
  /** The variable that it is in, if it is in one. */
  variable?: string;
}

const isSecretKey = (key: Key) => PASSWORD_VARIABLES.has(`${key}`) || isCredentialName(`${key}`);

function lookupsIn(value: unknown, secret = false): Found[] {
  if (typeof value === "string") return value.search(CALL) >= 0 ? [{ text: value, secret }] : [];
  if (typeof value !== "object" || value === null) return [];
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return entries.flatMap(([key, part]) => lookupsIn(part, secret || isSecretKey(key)));
}

/** The call that starts at `start`, up to the bracket that closes it. */
function callAt(text: string, start: number): string {
  let depth = 0;
  for (const { 0: mark, index } of text.slice(start).matchAll(/'[^']*'|"[^"]*"|[()]/g)) {
    if (mark === "(") depth++;
    if (mark === ")" && --depth === 0) return text.slice(start, start + index + 1);
  }
  return "none";
}

/** Whether the lookup fills in a credential, as in `password = {{ lookup("file", "db") }}`. */
function fillsCredential(text: string, start: number): boolean {
  const before = text.slice(text.lastIndexOf("\n", start) + 1, start).replace(/\{\{(?!.*\}\}).*$/, "");
  const opened = before.replace(/["']$/, "");
  return holdsCredential(`${opened}filled`) || holdsCredential(`${opened}filled@`);
}

/** Evaluates the lookups of files that a node would, each alone, as what is around it may not be known yet. */
export class LookupsAhead {
  private readonly inLayers = new Map<Layer, Found[]>();
  private readonly outside: Layer[];
  private readonly foundOutside: Found[];

  constructor(private readonly site: Site) {
    this.outside = [site.extraVars, ...variableSets(site.inventory)];
    const all = this.outside.flatMap((layer) => this.inLayer(layer));
    this.foundOutside = [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
  }

  inPlay(play: Play): void {
    const { hosts, serial, maxFailPercentage, temporary } = play;
    for (const found of lookupsIn([hosts, serial, maxFailPercentage, temporary?.for]))
      this.evaluate(found, new Variables(this.site, "localhost", { play }));
  }

  inNode(play: Play, node: Task | Include | Meta, templates: string[], scopes: () => Variables[]): void {
    const { defaults, vars, params, ...keywords } = node;
    const layers = [params, vars, defaults, play.vars, play.defaults];
    const inVariables = [...layers.flatMap((layer) => this.inLayer(layer)), ...this.foundOutside];
    const found = lookupsIn([{ ...keywords, module: undefined, known: undefined }, templates]);
    if (inVariables.length > 0) {
      const all = [...layers, ...this.outside];
      const read = new VariablesRead().addNode(node).addTemplates(templates).follow(all);
      // What a credential is made from is a secret too, whatever its own name.
      const credentials = all.flatMap((layer) => [...layer].filter(([name]) => isSecretKey(name)));
      const behind = new VariablesRead().addTemplates(credentials).follow(all);
      for (const { variable = "", text, secret } of inVariables) {
        if (read.spells(variable) || variable.startsWith("ansible_"))
          found.push({ text, secret: secret || behind.spells(variable) });
      }
    }
    // A loop over a lookup reads its files as its items are worked out.
    if (node.kind !== "meta" && /^with_(?:file|first|template|ini|csv|password)/.test(node.loop?.form ?? ""))
      scopes();
    for (const scope of found.length > 0 ? scopes() : []) for (const one of found) this.evaluate(one, scope);
  }

  private inLayer(layer: Layer): Found[] {
    const found =
      this.inLayers.get(layer) ??
      [...layer].flatMap(([name, value]) =>
        lookupsIn(value, isSecretKey(name)).map((one) => ({ ...one, variable: `${name}` })),
      );
    this.inLayers.set(layer, found);
    return found;
  }

  private evaluate({ text, secret }: Found, variables: Variables): void {
    const scope = (hidden: boolean): Scope =>
      amended(variables, {
        readFile: (candidates, options) =>
          lookUpFile(this.site.sources, candidates, {
            ...options,
            hidden: hidden || options.secret === true,
            onlyFiles: true,
          }),
      });
    const isHidden = secret || mayBeHidden(variables.position.node);
    const calls = [...text.matchAll(CALL)].map(({ index }) => {
      const hidden = isHidden || fillsCredential(text, index);
      return { hidden, value: ifKnown(() => evaluate(callAt(text, index), scope(hidden))) };
    });
    // A call may read a variable of its template's own, such as that of a loop.
    const unknown = calls.filter(({ value }) => value === undefined);
    if (unknown.length > 0) ifKnown(() => renderText(text, scope(unknown.some(({ hidden }) => hidden))));
  }
}
