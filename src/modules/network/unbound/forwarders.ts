/** A `forward-zone` clause of unbound.conf. */
export interface Zone {
  name: string;
  /** As `ADDRESS` or `ADDRESS@PORT`. */
  servers: string[];
  /** It has no server that is given by name or spoken to over TCP, so plain queries tell whether all are dead. */
  isPlain: boolean;
  /** Its lines, by index. */
  lines: number[];
}

const settingIn = (line: string) => /^\s*([\w-]+):\s*"?([^\s"#]*)/.exec(line)?.slice(1) ?? [];

export function forwardZones(config: string): Zone[] {
  const zones: Zone[] = [];
  let zone: Zone | undefined;
  for (const [index, line] of config.split("\n").entries()) {
    const [key, value = ""] = settingIn(line);
    if (key === undefined) continue;
    if (key === "forward-zone") {
      zone = { name: "", servers: [], isPlain: true, lines: [] };
      zones.push(zone);
    } else if (key !== "name" && !key.startsWith("forward-")) zone = undefined;
    if (!zone) continue;
    zone.lines.push(index);
    if (key === "name") zone.name = value;
    if (key === "forward-addr") zone.servers.push(value);
    if (key === "forward-host" || (key.endsWith("-upstream") && value === "yes")) zone.isPlain = false;
  }
  return zones;
}

/** Gives the zones these servers, or with none, takes the zones out. Every other line stays. */
export function withServers(config: string, zones: Zone[], servers: string[]): string {
  const lines = config.split("\n");
  const isServer = (index: number) => settingIn(lines[index] ?? "")[0] === "forward-addr";
  return lines
    .flatMap((line, index) => {
      const zone = zones.find((one) => one.lines.includes(index));
      if (!zone) return line;
      if (servers.length === 0) return [];
      if (!isServer(index)) return line;
      const indent = /^\s*/.exec(line)?.[0];
      return index === zone.lines.find(isServer) ? servers.map((one) => `${indent}forward-addr: ${one}`) : [];
    })
    .join("\n");
}
