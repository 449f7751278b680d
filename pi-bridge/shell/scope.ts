import type { Function as ShellFunction } from "unbash";
import type { Surroundings } from "./analysis.ts";
import { UNKNOWN } from "./effects.ts";

/** The state of one shell: its folder, variables and functions. A subshell sees its parent's and changes only its own. */
export class Scope {
  cwd: string;
  /** `$0`, `$1` and so on. */
  args: readonly string[];
  /** The stack of `pushd`. */
  folders: readonly string[];
  readonly #parent: Scope | undefined;
  readonly #variables = new Map<string, string[]>();
  readonly #functions = new Map<string, ShellFunction>();

  constructor(from: Scope | Surroundings) {
    this.#parent = from instanceof Scope ? from : undefined;
    this.cwd = from.cwd;
    this.args = this.#parent?.args ?? ["bash"];
    this.folders = this.#parent?.folders ?? [];
    if (!(from instanceof Scope)) this.set("HOME", [from.host.home]);
  }

  /** Every variable is a list, as an array is. Undefined means that the command has not set it. */
  get(name: string): string[] | undefined {
    if (name === "PWD") return [this.cwd];
    if (name === "@" || name === "*") return this.args.slice(1);
    if (/^\d/.test(name)) return this.args.slice(Number(name), Number(name) + 1);
    return this.#variables.get(name) ?? (this.#parent ? this.#parent.get(name) : inherited(name));
  }

  set(name: string, values: string[]): void {
    this.#variables.set(name, values);
  }

  /** Gives a way to put the variable back as it is now. */
  save(name: string): () => void {
    const values = this.#variables.get(name);
    return () => (values ? this.#variables.set(name, values) : this.#variables.delete(name));
  }

  moveTo(folder: string): void {
    this.set("OLDPWD", [this.cwd]);
    this.cwd = folder;
  }

  define(definition: ShellFunction): void {
    this.#functions.set(definition.name.value, definition);
  }

  functionNamed(name: string): ShellFunction | undefined {
    return this.#functions.get(name) ?? this.#parent?.functionNamed(name);
  }
}

/** Only paths are taken from the environment. Other values may be secrets, and must not end up in a hit. */
function inherited(name: string): string[] | undefined {
  const value = name === "OLDPWD" || name === "_" ? undefined : process.env[name];
  return typeof value === "string" ? [/^(\/|[a-z]:[\\/])/i.test(value) ? value : UNKNOWN] : undefined;
}
