import { fail } from "../error.ts";
import type { Named } from "../library/builtin.ts";
import { asDict } from "../python/kinds.ts";
import { strip, toText } from "../python/text.ts";
import type { Scope } from "../scope.ts";
import { curl } from "./curl.ts";
import { eachText, flagOption, textOption } from "./lookup.ts";
import { outputOf } from "./outside.ts";

const linesOf = (text: string) => (text === "" ? [] : text.replace(/\r?\n$|\r$/, "").split(/\r\n?|\n/));

function download(url: string, named: Named, scope: Scope): string {
  if (!/^https?:\/\//i.test(url)) fail("the url lookup reads only http and https");
  const user = named.get("username") ?? null;
  const options = [
    ["url", url],
    ["max-time", textOption(named, "timeout", "10")],
    ["user-agent", textOption(named, "http_agent", "ansible-httpget")],
    ...[...asDict(named.get("headers") ?? new Map())].map(([name, value]) => [
      "header",
      `${name}: ${toText(value)}`,
    ]),
    ...(user === null ? [] : [["user", `${toText(user)}:${textOption(named, "password", "")}`]]),
    ...(named.has("ca_path") ? [["cacert", textOption(named, "ca_path", "")]] : []),
    ...(flagOption(named, "use_proxy", true) ? [] : [["noproxy", "*"]]),
  ];
  const flags = [
    ...(flagOption(named, "validate_certs", true) ? [] : ["--insecure"]),
    ...(flagOption(named, "force_basic_auth", false) ? [] : ["--anyauth"]),
  ];
  return curl(options, ["--fail", ...flags], "url", scope);
}

export const commandLookups = {
  pipe: eachText("", (command, _, scope) => [strip(outputOf(command, "pipe", scope), null, "end")]),
  lines: eachText("", (command, _, scope) => linesOf(outputOf(command, "lines", scope))),
  url: eachText(
    "split_lines validate_certs use_proxy username password headers timeout http_agent force_basic_auth ca_path",
    (url, named, scope) => {
      const body = download(url, named, scope);
      return flagOption(named, "split_lines", true) ? linesOf(body) : [body];
    },
  ),
};
