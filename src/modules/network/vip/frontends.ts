import { parseConfig, type Section } from "../../haproxy/config/parse.ts";

export interface Frontend {
  port: number;
  /** What a client speaks to it, if that is HTTP for sure. */
  scheme?: "http" | "https";
}

export const isWildcard = (host: string) => ["", "*", "0.0.0.0", "::"].includes(host);

const linesOf = (section: Section | undefined, ...keywords: string[]) =>
  (section?.lines ?? [])
    .map(({ words }) => words.map(({ text }) => text))
    .filter(([keyword = ""]) => keywords.includes(keyword));

const settingOf = (section: Section | undefined, keyword: string): string | undefined =>
  section && (linesOf(section, keyword).at(-1)?.[1] ?? settingOf(section.defaults, keyword));

function schemeOf(section: Section, bind: string[], sections: Section[]): Frontend["scheme"] {
  if (bind.includes("accept-proxy") || bind.includes("verify")) return undefined;
  if (settingOf(section, "mode") === "http") return bind.includes("ssl") ? "https" : "http";
  const name = settingOf(section, "default_backend");
  const backend = sections.find((one) => one.kind === "backend" && one.name === name) ?? section;
  const words = linesOf(backend, "server", "default-server").flat();
  const isApi = words.some((word) => word.endsWith(":6443"));
  return isApi ? "https" : undefined;
}

function bindsOf(config: string) {
  const sections = parseConfig(config);
  return sections.flatMap((section) => {
    const isProxy = section.kind === "frontend" || section.kind === "listen";
    const leadsOn =
      linesOf(section, "server", "server-template", "default_backend", "use_backend").length > 0;
    return (isProxy && leadsOn ? linesOf(section, "bind") : []).flatMap((bind) =>
      (bind[1] ?? "").split(",").flatMap((place) => {
        const [, host, port] = /^(?:ipv[46]@)?\[?(.*?)\]?:(\d+)(?:-\d+)?$/.exec(place) ?? [];
        return host === undefined
          ? []
          : { host, port: Number(port), scheme: schemeOf(section, bind, sections) };
      }),
    );
  });
}

export const hasFrontends = (config: string) => bindsOf(config).length > 0;

/** Where HAProxy's configuration takes the address's traffic: on that very address, or else on all. */
export function frontendsOf(config: string, address: string): Frontend[] {
  const binds = bindsOf(config);
  const own = binds.filter(({ host }) => host === address);
  return (own.length > 0 ? own : binds.filter(({ host }) => isWildcard(host))).map(({ port, scheme }) => ({
    port,
    scheme,
  }));
}
