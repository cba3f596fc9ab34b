import { AnsibleConfig, findAnsibleConfig } from "../ansible-config.ts";
import { type Place, type Problem, Refusal, stoppedAtPrompt } from "../errors/problem.ts";
import { decrypt, encrypt, isEncrypted, parseEnvelope } from "./format.ts";
import { type Identity, type VaultSettings, vaultSettings } from "./identities.ts";
import { isScript, readPassword } from "./password-file.ts";

export const HOW_TO_GIVE =
  "give the password with --vault-password-file FILE, --vault-id LABEL@FILE or --ask-vault-pass";

/** No password at hand opens a ciphertext. */
export class Locked extends Refusal {}

export interface Opened {
  plain: Buffer;
  /** Encrypts something else under the same password and label. */
  encrypt(plain: Buffer): string;
}

interface Password {
  label?: string;
  bytes: Buffer;
}

export type AskPassword = (prompt: string) => Promise<string | undefined>;

/** The Vault passwords of one command. A file is read, or a script run, only once a password is wanted. */
export class Keyring {
  /** For `lint`: no script is run, and what stays locked is passed over. */
  onlyChecks = false;
  /** For `test`, which runs nothing. */
  runsNoScripts = false;
  /** Set in a run that is taken up again and once had passwords, where the lack of one must fail no task. */
  isResuming = false;
  /** For each password that has opened something: a ciphertext by which a later process can tell it. */
  readonly proofs: string[] = [];
  onNewProof?: () => void;
  readonly filesRead: Identity[] = [];
  /** Why the passwords that could not be read are missing. */
  readonly failures: Problem[] = [];
  /** What `onlyChecks` has passed over in the inventory and in `-e`. */
  readonly passedOver: Problem[] = [];
  private readonly passwords: Password[] = [];
  private readonly seen = new Set<string>();
  private readonly proven = new Set<Password>();
  private readonly opened = new Map<string, Opened>();
  private hasLookedHere = false;
  private settings?: VaultSettings;

  constructor(private readonly waiting: Identity[] = []) {}

  /** Adds the passwords that an ansible.cfg names. The first ciphertext also has one looked for here. */
  configure(config: AnsibleConfig): void {
    const settings = vaultSettings(config);
    this.settings ??= settings;
    this.waiting.push(...settings.identities);
  }

  /** Those that are known so far, and have not failed. */
  get hasPasswords(): boolean {
    return this.passwords.length > 0 || this.waiting.some(({ path }) => path !== undefined);
  }

  /** Reads the passwords that are known so far. As in Ansible, it is an error if none of them can be had. */
  async load(ask?: AskPassword): Promise<void> {
    if (ask)
      for (const { label } of this.take(({ path }) => path === undefined)) await this.askFor(label, ask);
    this.readFiles();
    if (this.passwords.length === 0 && this.failures.length > 0 && !this.onlyChecks)
      throw new Refusal(this.failures);
  }

  async askFor(label: string | undefined, ask: AskPassword): Promise<void> {
    const answer = await ask(label ? `Vault password (${label})` : "Vault password");
    if (answer === undefined) throw stoppedAtPrompt();
    if (answer.trim() === "") throw new Refusal({ message: "the Vault password is empty" });
    this.passwords.push({ label, bytes: Buffer.from(answer.trim()) });
  }

  /** Throws `Locked`, or a plain `Refusal` if the ciphertext is damaged. `what` names it, as in "this value". */
  open(ciphertext: string, what: string, place?: Place): Opened {
    const known = this.opened.get(ciphertext);
    if (known) return known;
    const envelope = parseEnvelope(ciphertext);
    if (typeof envelope === "string")
      throw new Refusal({ message: `${what} cannot be read as Ansible Vault's: ${envelope}`, place });
    if (!this.hasLookedHere) this.configureFromHere();
    this.readFiles();
    const { defaultLabel = "default", matchesLabels } = this.settings ?? {};
    const fits = ({ label = defaultLabel }: Password) => label === (envelope.label ?? defaultLabel);
    const others = matchesLabels ? [] : this.passwords.filter((one) => !fits(one));
    for (const password of [...this.passwords.filter(fits), ...others]) {
      const plain = decrypt(envelope, password.bytes);
      if (!plain) continue;
      const opened = { plain, encrypt: (other: Buffer) => encrypt(other, password.bytes, envelope.label) };
      this.opened.set(ciphertext, opened);
      if (!this.proven.has(password)) {
        this.proven.add(password);
        this.proofs.push(opened.encrypt(Buffer.alloc(0)));
        this.onNewProof?.();
      }
      return opened;
    }
    const id = envelope.label === undefined ? "" : ` under the id "${envelope.label}"`;
    const lack =
      this.passwords.length > 0 ? "no password that was given opens it" : "there is no password for it";
    const causes = this.failures.map(({ message }) => `; ${message}`).join("");
    const message = `${what} is encrypted with Ansible Vault${id}, and ${lack}${causes}`;
    throw new Locked({ message, place, hint: HOW_TO_GIVE, lacks: "vault-password" });
  }

  /** An ansible.cfg that cannot be read stops no command by itself. */
  private configureFromHere(): void {
    this.hasLookedHere = true;
    this.noteFailure(undefined, () => this.configure(new AnsibleConfig(findAnsibleConfig().file)));
    this.configure(new AnsibleConfig(undefined));
  }

  /** Removes them from those that wait, and gives each only once. */
  private take(wanted: (identity: Identity) => boolean): Identity[] {
    const taken = this.waiting.filter(wanted);
    this.waiting.splice(0, Number.POSITIVE_INFINITY, ...this.waiting.filter((one) => !wanted(one)));
    return taken.filter(({ label, path }) => {
      const key = `${label}@${path}`;
      return !this.seen.has(key) && this.seen.add(key);
    });
  }

  private readFiles(): void {
    for (const { label, path = "", place } of this.take((one) => one.path !== undefined)) {
      this.noteFailure(place, () => {
        if ((this.onlyChecks || this.runsNoScripts) && isScript(path))
          throw new Refusal({ message: `the script ${path} is not run here` });
        const isClient = /-client(\.[^./]*)?$/.test(path);
        const read = readPassword(
          path,
          isClient ? ["--vault-id", label ?? this.settings?.defaultLabel ?? "default"] : [],
        );
        // An earlier password may open the file of a later one.
        const text = isEncrypted(read)
          ? this.open(`${read}`, path)
              .plain.toString()
              .replace(/[\r\n]+$/, "")
          : undefined;
        this.passwords.push({ label, bytes: text === undefined ? read : Buffer.from(text) });
        this.filesRead.push({ label, path });
      });
    }
  }

  private noteFailure(place: Place | undefined, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.failures.push(...error.problems.map((problem) => ({ place, ...problem })));
    }
  }
}

// As the environment does, the passwords belong to the process: every reader of a file may need them.
let current = new Keyring();

export const keyring = () => current;

export function useKeyring(next: Keyring): void {
  current = next;
}
