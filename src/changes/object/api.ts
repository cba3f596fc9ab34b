import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { type Command, sh } from "../../base/shell.ts";
import { startOf } from "../../base/text/cut.ts";
import type { Dict } from "../../base/values/value.ts";
import type { Output } from "../../host/reader.ts";
import { library } from "../../host/shell.ts";
import { JsonError, readJson } from "../../yaml/json.ts";
import curl from "./curl.sh?raw";
import { listAt, textAt } from "./json.ts";
import { type Collection, collectionPath, isCore, labelOf, pathOf, type Ref } from "./metadata.ts";
import { type Write, writeCommand } from "./write.ts";

export const CURL_FUNCTIONS = library(curl);

const REQUEST_SECONDS = 30;
const PAGE_SIZES = [250, 25, 1];

/** A request that did not succeed. */
export class ApiError extends TaskFailure {
  constructor(
    message: string,
    /** The server's word for it, such as `NotFound`, or `Unsent`. Without one, a write may have been made. */
    readonly reason?: string,
  ) {
    super(message);
  }
}

/** For `catch`: gives `value` in place of a refusal for one of these reasons. */
export const ifRefused =
  <T>(reasons: string[], value: T) =>
  (error: unknown): T => {
    if (error instanceof ApiError && reasons.includes(error.reason ?? "")) return value;
    throw error;
  };

/** After these the server may still have stored the write. */
const UNSURE = ["InternalError", "Timeout", "ServerTimeout", "ServiceUnavailable"];

// kubectl exits with 1 whatever the cause, so only its words tell.
const WORDS: [RegExp, string][] = [
  [/^The .* is invalid|^error: .* is invalid/ms, "Invalid"],
  [/admission webhook .* denied the request|failed calling webhook/, "Denied"],
  [/unknown format|is not supported by/, "UnsupportedMediaType"],
  [/Apply failed with \d+ conflict/, "FieldConflict"],
  [/You must be logged in/, "Unauthorized"],
  [/^The connection to the server .* was refused/m, "Unsent"],
];

/** The server quotes what it refuses, so of a Secret only the reason is passed on. */
export function errorOf({ code, stderr }: Output, doing: string, about?: Collection): ApiError {
  const said = `${stderr}`.replace(/^(Warning:|[EWI]\d{4} ).*\n/gm, "").trim();
  const [, given] = /^Error from server \((\w+)\)/m.exec(said) ?? [];
  const reason = given && !UNSURE.includes(given) ? given : WORDS.find(([words]) => words.test(said))?.[1];
  const isPlain = reason === "Unsent" || /^Unable to connect|\b(cannot \w+ resource|not found$)/.test(said);
  const text =
    about && isCore(about, "Secret") && !isPlain
      ? `${reason ?? given ?? "it failed"} (the server's words are hidden, as they may quote the Secret)`
      : said.replace(/^(Error from server( \(\w+\))?|error): /, "");
  const cause =
    code === 124 ? "the API server did not answer in time" : text || `kubectl exited with ${code}`;
  return new ApiError(`cannot ${doing}: ${startOf(cause, 1500)}`, reason);
}

/** Undefined if it is not a whole JSON object. */
export function objectIn(text: string): Dict | undefined {
  try {
    const value = readJson(text);
    return value instanceof Map ? value : undefined;
  } catch (error) {
    if (error instanceof JsonError) return undefined;
    throw error;
  }
}

export const withQuery = (path: string, query: Record<string, string | undefined>) => {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
};

export interface Selectors {
  labelSelector?: string;
  fieldSelector?: string;
}

/** The Kubernetes API, through a host's kubectl. It never watches, and no request outlives its time limit. */
export class Api {
  /** What the server warned of, such as a field that it does not know. */
  readonly warnings = new Set<string>();

  constructor(
    private readonly run: (command: Command) => Promise<Output>,
    /** Shell code that makes "$@" the words that start kubectl for one cluster. */
    readonly client: Command,
    readonly seconds = REQUEST_SECONDS,
  ) {}

  /**
   * `work` may call `kube`. The second limit is there because kubectl retries past its own.
   * GOGC spares it a fifth of its start.
   */
  script(work: Command): Command {
    const limits = sh`--request-timeout ${`${this.seconds}s`} --cache-dir /dev/null`;
    const kube = sh`kube() { ${this.client}; GOGC=400 timeout ${this.seconds + 5} "$@" ${limits}; }`;
    return sh`${kube}\n${work}`;
  }

  /** Gives the standard output. */
  async text(work: Command, doing: string, about?: Collection): Promise<string> {
    const output = await this.run(this.script(work));
    if (output.code !== 0) throw errorOf(output, doing, about);
    if (output.cut.includes("stdout")) {
      const message = `cannot ${doing}: the answer passed the limit of ${formatBytes(LIMITS.outputBytes)}`;
      throw new ApiError(message, "TooLarge");
    }
    for (const [, warning = ""] of `${output.stderr}`.matchAll(/^Warning: (.*)/gm))
      this.warnings.add(warning);
    return `${output.stdout}`;
  }

  /** Reads with curl where it can, and otherwise with kubectl. */
  private getCommand(path: string): Command {
    return sh`${CURL_FUNCTIONS}ready() { ${this.client}; ready_curl "$@"; }
if ready; then curl_get ${this.seconds} ${path}; code=$?; case $code in 2 | 3) ;; *) exit "$code" ;; esac; fi
kube get --raw ${path}`;
  }

  /** Undefined if the server has nothing there. */
  async read(path: string, what: string): Promise<Dict | undefined> {
    return this.object(this.getCommand(path), `read ${what}`).catch(ifRefused(["NotFound"], undefined));
  }

  get(ref: Ref): Promise<Dict | undefined> {
    return this.read(pathOf(ref), labelOf(ref));
  }

  /** In pages, which get smaller if one passes a task's output limit. */
  async list(of: Collection, selectors: Selectors = {}): Promise<Dict[]> {
    const [items, sizes]: [Dict[], number[]] = [[], [...PAGE_SIZES]];
    for (let next: string | undefined = ""; next !== undefined; ) {
      const path: string = withQuery(collectionPath(of), {
        ...selectors,
        limit: `${sizes[0]}`,
        continue: next,
      });
      try {
        const page = await this.object(this.getCommand(path), `list ${of.plural}`);
        // A list leaves these two out of its items.
        for (const item of listAt(page, "items"))
          if (item instanceof Map)
            items.push(new Map([["apiVersion", of.apiVersion], ["kind", of.kind], ...item]));
        next = textAt(page, "metadata", "continue") || undefined;
      } catch (error) {
        if (!(error instanceof ApiError && error.reason === "TooLarge") || sizes.length === 1) throw error;
        sizes.shift();
      }
    }
    return items;
  }

  /** The server's own dry run: what it would store, after its defaults, checks and webhooks. */
  preview(ref: Ref, write: Write): Promise<Dict> {
    return this.object(writeCommand(ref, write, { dryRun: true }), doingOf(ref, write), ref);
  }

  async object(work: Command, doing: string, about?: Collection): Promise<Dict> {
    const object = objectIn(await this.text(work, doing, about));
    if (!object) throw new ApiError(`cannot ${doing}: the answer is not what the Kubernetes API sends`);
    return object;
  }
}

export const doingOf = (ref: Ref, { method }: Pick<Write, "method">) => `${method} ${labelOf(ref)}`;
