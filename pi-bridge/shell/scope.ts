import type { Function as ShellFunction } from "unbash";
import type { Surroundings } from "./analysis.ts";
import { UNKNOWN } from "./effects.ts";

const MAX_OTHERS = 4;
const roundValues = new WeakSet<string[]>();

/** The state of one shell: its folder, variables and functions. A subshell sees its parent's and changes only its own. */
export class Scope {
  cwd: string;
  /** `$0`, `$1` and so on. */
  args: readonly string[];
  /** The stack of `pushd`. */
  folders: readonly string[];
  readonly #parent: Scope | undefined;
  readonly #home: string;
  #variables: Map<string, string[]> | undefined;
  /** What else a variable may hold, after branches that set it differently. */
  #others: Map<string, string[][]> | undefined;
  /** While a function is followed, the ways to undo its `local` variables. */
  #locals: (() => void)[] | undefined;
  #functions: Map<string, ShellFunction> | undefined;

  constructor(from: Scope | Surroundings) {
    const parent = from instanceof Scope ? from : undefined;
    this.#parent = parent;
    this.#home = from instanceof Scope ? from.#home : from.host.home;
    this.cwd = from.cwd;
    this.args = parent ? parent.args : ["bash"];
    this.folders = parent ? parent.folders : [];
  }

  /** Every variable is a list, as an array is. Undefined means that the command has not set it. */
  get(name: string): string[] | undefined {
    if (name === "PWD") return [this.cwd];
    if (name === "@" || name === "*") return this.args.slice(1);
    if ("0123456789".includes(name[0] ?? "-")) return this.args.slice(Number(name), Number(name) + 1);
    return this.own(name) ?? (name === "HOME" ? [this.#home] : inherited(name));
  }

  /** The variable as the command itself has set it. */
  own(name: string): string[] | undefined {
    return this.#variables?.get(name) ?? this.#parent?.own(name);
  }

  set(name: string, values: string[]): void {
    (this.#variables ??= new Map()).set(name, values);
    this.#others?.delete(name);
  }

  /** Sets a loop's variable. Each round is followed, so until it is set again it is certain to hold just this. */
  setForRound(name: string, value: string): void {
    const values = [value];
    roundValues.add(values);
    this.set(name, values);
  }

  roundValue(name: string): string | undefined {
    const values = this.own(name);
    return values && roundValues.has(values) ? values[0] : undefined;
  }

  /** Gives a way to put the variable back as it is now. */
  save(name: string): () => void {
    const values = this.#variables?.get(name);
    return () => (values ? this.#variables?.set(name, values) : this.#variables?.delete(name));
  }

  makeLocal(name: string): void {
    this.#locals?.push(this.save(name));
  }

  /** Follows a call to a function, which has arguments and local variables of its own. */
  inFunction<T>(words: readonly string[], follow: () => T): T {
    const { args } = this;
    const outer = this.#locals;
    const locals: (() => void)[] = (this.#locals = []);
    this.args = words.with(0, args[0] ?? "");
    const result = follow();
    for (const restore of locals.reverse()) restore();
    this.#locals = outer;
    this.args = args;
    return result;
  }

  /** Takes over what branches did, each of which started from this scope. The first to change a thing leads. */
  merge(branches: readonly Scope[]): void {
    const start = this.cwd;
    for (const branch of branches.toReversed()) {
      if (branch.cwd !== start) this.cwd = branch.cwd;
      for (const definition of branch.#functions?.values() ?? []) this.define(definition);
      for (const [name, values] of branch.#variables ?? []) {
        const before = this.get(name);
        const others = [...branch.othersOf(name), ...(before ? [before] : []), ...this.othersOf(name)];
        this.set(name, values);
        (this.#others ??= new Map()).set(name, others.slice(0, MAX_OTHERS));
      }
    }
  }

  othersOf(name: string): string[][] {
    return (this.#variables?.has(name) ? this.#others?.get(name) : this.#parent?.othersOf(name)) ?? [];
  }

  moveTo(folder: string): void {
    this.set("OLDPWD", [this.cwd]);
    this.cwd = folder;
  }

  define(definition: ShellFunction): void {
    (this.#functions ??= new Map()).set(definition.name.value, definition);
  }

  functionNamed(name: string): ShellFunction | undefined {
    return this.#functions?.get(name) ?? this.#parent?.functionNamed(name);
  }
}

/** Only paths are taken from the environment. Other values may be secrets, and must not end up in a hit. */
function inherited(name: string): string[] | undefined {
  const value = name === "OLDPWD" || name === "_" ? undefined : process.env[name];
  return typeof value === "string" ? [/^(\/|[a-z]:[\\/])/i.test(value) ? value : UNKNOWN] : undefined;
}
