import { join } from "node:path";
import type { Dict, Value } from "../../../base/values/value.ts";
import { fail, TemplateError } from "../../error.ts";
import { parseJson } from "../../library/json.ts";
import { toBool } from "../../library/scalars.ts";
import { toText } from "../../python/text.ts";
import type { Scope } from "../../scope.ts";
import { curl } from "../curl.ts";
import { readFirst } from "../files.ts";
import { eachText } from "../lookup.ts";
import { environmentVariable } from "../outside.ts";
import { HASHI_OPTIONS, type HashiOptions, hashiOptions } from "./hashi-options.ts";

const at = (value: Value | undefined, key: string) => (value instanceof Map ? value.get(key) : undefined);

function jsonOf(text: string): Dict | undefined {
  try {
    const value = parseJson(text);
    return value instanceof Map ? value : undefined;
  } catch (error) {
    if (error instanceof TemplateError) return undefined;
    throw error;
  }
}

/** One lookup's requests to HashiCorp Vault. */
class Client {
  constructor(
    private readonly option: HashiOptions,
    private readonly scope: Scope,
  ) {}

  need(name: string): string {
    return (
      this.option(name) ??
      fail(
        `the hashi_vault lookup needs ${name}`,
        name === "url" ? "give url=, or set VAULT_ADDR" : undefined,
      )
    );
  }

  /** Reads the path, or with a `body` posts to it. */
  request(path: string, token?: string, body?: object): Dict {
    const { option } = this;
    const url = this.need("url").replace(/\/+$/, "");
    if (!/^https?:\/\//i.test(url)) fail("the hashi_vault lookup's url must start with http:// or https://");
    if (option("proxies")?.startsWith("{")) fail("the hashi_vault lookup takes one proxy, and no mapping");
    const settings = {
      url: `${url}/v1/${encodeURI(path.replace(/\/+/g, "/").replace(/^\/|\/$/g, ""))}`,
      "max-time": option("timeout") ?? "30",
      retry: option("retries"),
      proxy: option("proxies"),
      cacert: option("ca_cert"),
      "data-raw": body && JSON.stringify(body),
      "write-out": "\\n%{http_code}",
    };
    const headers = {
      "X-Vault-Request": "true",
      "X-Vault-Token": token,
      "X-Vault-Namespace": option("namespace"),
    };
    const options = [
      ...Object.entries(settings).flatMap(([name, value]) => (value ? [[name, value]] : [])),
      ...Object.entries(headers).flatMap(([name, value]) => (value ? [["header", `${name}: ${value}`]] : [])),
    ];
    const skips = environmentVariable("VAULT_SKIP_VERIFY");
    const verifies = toBool(option("validate_certs") ?? !toBool(skips ?? false));
    const output = curl(options, verifies ? [] : ["--insecure"], "hashi_vault", this.scope);
    const status = output.slice(-3);
    // After a retry, the last answer is on the last line.
    const answer = jsonOf(output.slice(0, -3)) ?? jsonOf(output.slice(0, -3).trim().split("\n").at(-1) ?? "");
    if (status === "200") return answer ?? fail(`${url} did not answer as Vault does`);
    if (status === "404" && !body) fail(`Vault has no secret at ${path}`);
    const errors = [at(answer, "errors") ?? []].flat().map(toText).join("; ").replace(/\s+/g, " ").trim();
    return fail(`Vault answered ${status} for ${path}${errors && `: ${errors}`}`);
  }

  /** Gives the token to read with. */
  logIn(): string | undefined {
    const { option, scope } = this;
    const method = option("auth_method") ?? "token";
    if (method === "none") return undefined;
    if (method === "token") {
      const token = option("token") ?? this.tokenInFile();
      if (toBool(option("token_validate") ?? false)) this.request("auth/token/lookup-self", token);
      return token;
    }
    const path = `auth/${option("mount_point") ?? method}/login`;
    const answer =
      method === "userpass" || method === "ldap"
        ? this.request(`${path}/${this.need("username")}`, undefined, { password: this.need("password") })
        : method === "approle"
          ? this.request(path, undefined, { role_id: this.need("role_id"), secret_id: option("secret_id") })
          : method === "jwt"
            ? this.request(path, undefined, { role: this.need("role_id"), jwt: this.need("jwt") })
            : fail(
                `the auth_method "${method}" is not supported`,
                "these are: token, userpass, ldap, approle, jwt, none",
              );
    const token = toText(
      at(at(answer, "auth"), "client_token") ?? fail("Vault's answer to the login has no token"),
    );
    scope.hide?.(token);
    return token;
  }

  private tokenInFile(): string {
    const file = join(this.option("token_path") ?? "/", this.option("token_file") ?? ".vault-token");
    const token = readFirst([file], this.scope, { optional: true, secret: true })?.text.trim();
    if (!token)
      return fail(
        "the hashi_vault lookup has no token",
        `give token=, set VAULT_TOKEN, or put it in ${file}`,
      );
    this.scope.hide?.(token);
    return token;
  }
}

function itemsOf(answer: Dict, format: string, path: string, field?: string): Value[] {
  if (format === "raw") return [answer];
  const outer = answer.get("data");
  // Version 2 of the key-value store wraps the secret in its metadata.
  const data =
    at(outer, "data") !== undefined && at(outer, "metadata") !== undefined ? at(outer, "data") : outer;
  if (!(data instanceof Map)) return fail(`Vault has no secret at ${path}`);
  if (format === "values") return [...data.values()];
  const value = field ? data.get(field) : data;
  return [value === undefined ? fail(`the secret ${path} has no field "${field}"`) : value];
}

/** community.hashi_vault's lookup. */
export const hashiVault = eachText(HASHI_OPTIONS.join(" "), (term, named, scope) => {
  const option = hashiOptions(term, named, scope);
  const client = new Client(option, scope);
  const format = option("return_format") ?? "dict";
  if (!/^(dict|values|raw)$/.test(format))
    fail("the hashi_vault lookup's return_format is dict, values or raw");
  const secret = client.need("secret");
  const [, path = secret, field] = /^(.*):(.*)$/.exec(secret) ?? [];
  const items = itemsOf(client.request(path, client.logIn()), format, path, field);
  scope.conceal?.(items);
  return items;
});
