import { isIP } from "node:net";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { portOf, unbracketed } from "../../network/address.ts";
import { unixPath } from "../command-line.ts";
import { canonical, type Endpoint, spell } from "../connections.ts";
import type { Configuration } from "../process.ts";
import { unknownName } from "../stat-rows.ts";
import { type Line, parseConfig, type Section, sectionsNamed } from "./parse.ts";
import { serverLines } from "./slots.ts";

export interface FileSection extends Section {
  path: string;
}

/** An address as the configuration spells it. */
interface Written {
  /** Empty for every address of the host. */
  host: string;
  /** The first and last of a range. Absent on a server that takes the port which the client came to. */
  ports?: [number, number];
}

/** The addresses of the names in a configuration, as its host resolves them. */
export type Names = ReadonlyMap<string, string[]>;

/** The way of the API's clients through one HAProxy. */
export interface ApiProxies {
  frontends: FileSection[];
  backends: FileSection[];
}

const VARIABLE = /\$(?:\{(\w+)(?:-([^}]*))?\}|([A-Za-z_]\w*))/g;
const textsOf = (line: Line) => line.words.map(({ text }) => text);
export const linesOf = (section: Section, keyword: string) =>
  section.lines.filter(({ words }) => words[0].text === keyword);

/** The sections of all the files, with environment variables filled in. They are for reading, not for editing. */
export function parseConfiguration({ files, environment }: Configuration): FileSection[] {
  const sections: FileSection[] = [];
  const variables = new Map(environment);
  for (const { path, content } of files) {
    for (const section of parseConfig(content, sections)) {
      for (const line of section.lines) {
        for (const word of line.words) {
          word.text = word.text.replace(
            VARIABLE,
            (whole, braced, fallback, bare) => variables.get(braced ?? bare) ?? fallback ?? whole,
          );
        }
        const [keyword, name = "", value = ""] = textsOf(line);
        if (keyword === "setenv" || (keyword === "presetenv" && !variables.has(name)))
          variables.set(name, value);
      }
      sections.push(Object.assign(section, { path }));
    }
  }
  return sections;
}

/** The variables of the process that its files name. */
export function variablesUsed({ files, environment }: Configuration): [string, string][] {
  const names = files.flatMap(({ content }) =>
    [...content.matchAll(VARIABLE)].map((use) => use[1] ?? use[3]),
  );
  return [...environment].filter(([name]) => names.includes(name));
}

export function statsSockets(sections: Section[]): string[] {
  return sectionsNamed(sections, "global")
    .flatMap((global) => linesOf(global, "stats").map(textsOf))
    .flatMap(([, kind, address = ""]) => (kind === "socket" && unixPath(address)) || []);
}

function parseAddress(text: string): Written {
  const [, host = "", first, last] = /^(?:\w+@)?(.*?)(?::(\d+)(?:-(\d+))?)?$/.exec(text) ?? [];
  const bare = unbracketed(host);
  return {
    host: ["*", "0.0.0.0", "::"].includes(bare) ? "" : bare,
    ports: first ? [Number(first), Number(last ?? first)] : undefined,
  };
}

export const addressesOnLine = (bind: Line) => (textsOf(bind)[1] ?? "").split(",").map(parseAddress);

export function bindsOf(frontend: Section): Written[] {
  // Before HAProxy 1.6, the address could follow the section's name.
  const inHeader = textsOf(frontend.header)
    .slice(2, 3)
    .filter((word) => word.includes(":"));
  return [...inHeader.map(parseAddress), ...linesOf(frontend, "bind").flatMap(addressesOnLine)];
}

export const serverAddress = (line: Line) =>
  parseAddress(textsOf(line)[line.words[0].text === "server" ? 2 : 3] ?? "");

export const addressesOf = (host: string, names: Names) =>
  (isIP(host) ? [host] : (names.get(host) ?? [])).filter(isIP).map(canonical);

const hasPort = ({ ports }: Written, port: number) =>
  ports !== undefined && ports[0] <= port && port <= ports[1];

export function accepts(bind: Written, { address, port }: Endpoint, names: Names): boolean {
  return hasPort(bind, port) && (bind.host === "" || addressesOf(bind.host, names).includes(address));
}

/** The names that may have to be resolved to find the proxies for these ports, and their servers. */
export function hostNames(sections: Section[], ports: number[], backend?: string): string[] {
  const binds = sectionsNamed(sections, "frontend").filter((frontend) =>
    bindsOf(frontend).some((bind) => ports.some((port) => hasPort(bind, port))),
  );
  const backends = sectionsNamed(sections, "backend").filter(
    (section) =>
      section.name === backend ||
      ports.some((port) => hasServerOn(section, port)) ||
      binds.some((frontend) => routesTo(frontend, section)),
  );
  const written = [...binds.flatMap(bindsOf), ...backends.flatMap(serverLines).map(serverAddress)];
  return [...new Set(written.map(({ host }) => host))].filter(
    (host) => /^[\w][\w.-]*$/.test(host) && !isIP(host),
  );
}

function defaultBackend(section: Section | undefined): string | undefined {
  const line = section && linesOf(section, "default_backend").at(-1);
  return line ? textsOf(line)[1] : section && defaultBackend(section.defaults);
}

function routesTo(frontend: Section, backend: Section): boolean {
  const named = [
    defaultBackend(frontend),
    ...linesOf(frontend, "use_backend").map((line) => textsOf(line)[1]),
  ];
  return frontend === backend || named.includes(backend.name);
}

const hasServerOn = (backend: Section, port: number) =>
  serverLines(backend).some((line) => hasPort(serverAddress(line), port));

export interface Wanted {
  /** Where the clients connect. */
  api?: { host: string; port: number };
  /** The port of the API servers themselves. */
  serverPort: number;
  backend?: string;
}

function chooseBackends(sections: FileSection[], wanted: Wanted, names: Names): FileSection[] {
  const { api, serverPort } = wanted;
  const all = sectionsNamed(sections, "backend").filter((backend) => serverLines(backend).length > 0);
  if (wanted.backend) {
    const named = all.filter(({ name }) => name === wanted.backend);
    if (named.length > 0) return named;
    const known = all.map(({ name = "" }) => name);
    throw unknownName("HAProxy's configuration has no backend", wanted.backend, known);
  }
  const frontends = sectionsNamed(sections, "frontend");
  const behind = (fits: (bind: Written) => boolean) =>
    all.filter((backend) => frontends.some((one) => bindsOf(one).some(fits) && routesTo(one, backend)));
  const takesApi = (bind: Written) =>
    api !== undefined &&
    addressesOf(api.host, names).some((address) => accepts(bind, { address, port: api.port }, names));
  const toApiServers = (backend: Section) => hasServerOn(backend, serverPort);
  // An exact address wins over a wildcard, as it does in the kernel. The last choices are for an address
  // that is translated on its way here, and for a kubeconfig that names an API server directly.
  const choices = [
    behind((bind) => bind.host !== "" && takesApi(bind)),
    behind(takesApi),
    behind(() => true).filter(toApiServers),
    behind(
      (bind) => api !== undefined && addressesOf(api.host, names).length === 0 && hasPort(bind, api.port),
    ),
  ];
  const chosen = choices.find((backends) => backends.length > 0) ?? [];
  return chosen.some(toApiServers) ? chosen.filter(toApiServers) : chosen;
}

/** Undefined if this configuration carries no Kubernetes API. */
export function findApiProxies(
  sections: FileSection[],
  wanted: Wanted,
  names: Names,
): ApiProxies | undefined {
  const backends = chooseBackends(sections, wanted, names);
  const frontends = sectionsNamed(sections, "frontend").filter((frontend) =>
    backends.some((backend) => routesTo(frontend, backend)),
  );
  return backends.length > 0 ? { frontends, backends } : undefined;
}

/**
 * The addresses at which clients reach the proxies; none if that is any of the host's. `server` is their URL
 * where `api` goes round them, as a kubeconfig does that names an API server directly.
 */
export function entranceOf(
  { frontends }: ApiProxies,
  api: Wanted["api"],
  names: Names,
): { server: string; addresses: string[] } {
  const binds = frontends.flatMap(bindsOf);
  const addresses = addressesOf(api?.host ?? "", names);
  if (
    api &&
    binds.some((bind) => addresses.some((address) => accepts(bind, { address, port: api.port }, names)))
  )
    return { server: "", addresses };
  const [own] = binds.flatMap(({ host, ports }) =>
    addressesOf(host, names).flatMap((address) =>
      ports && !/^(127\.|::1$)/.test(address) ? { address, port: ports[0] } : [],
    ),
  );
  if (own) return { server: `https://${spell(own)}`, addresses: [own.address] };
  // An address with another port is translated on its way here.
  return { server: "", addresses: binds.some(({ host }) => host === "") ? addresses : [] };
}

export function parseApiAddress(text: string): NonNullable<Wanted["api"]> {
  const url = text.includes("://") ? text : `https://${text}`;
  if (!URL.canParse(url)) throw new TaskFailure(`"${text}" is neither a URL nor HOST:PORT`);
  const parsed = new URL(url);
  return { host: unbracketed(parsed.hostname), port: portOf(parsed) };
}
