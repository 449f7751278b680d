/**
 * Loads a bundle with the bytecode that earlier runs compiled. Node's own compile cache holds only a file's top level,
 * and compiling each function at its first call is most of what a start and a first verdict cost.
 */
import { cacheOf, type Cache } from "./cache.ts";

// Not `import`, for the reason given in cache.ts.
const { readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const path = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

/** Each part starts with this, its name and a semicolon, as `scripts/bundle.mjs` writes them. */
const PART = "\n//# part ";
/** A cache is written again only if that adds this much. */
const WORTH_BYTES = 2000;

export interface Loaded {
  exports: unknown;
  cache: Cache;
  /** Whether earlier runs had left bytecode for all that has been used. */
  readonly wasWarm: boolean;
  /** Keeps the functions that have run by now for the next run. */
  remember(this: void): void;
  /**
   * Keeps every function of the sections that have been used, compiled afresh. Bytecode that has run remembers which
   * functions got hot, and V8 makes machine code of those at their first call, which would make first calls slow.
   */
  rememberWhole(this: void): void;
}

/** The main code of a bundle, or one of its parts. */
interface Section {
  key: string;
  text: string;
  script: InstanceType<typeof Script>;
  /** How many bytes of bytecode V8 took from the cache. */
  known: number;
}

/**
 * `bundle` is a CommonJS file, whose parts are compiled only when they are first used. Each call evaluates it afresh.
 * Runs with another `use` keep bytecode of their own.
 */
export function warmLoad(bundle: string, use = ""): Loaded {
  const source = readFileSync(bundle);
  const cache = cacheOf(source);
  const used: Section[] = [];
  const module = { exports: {} };
  const scope = {
    module,
    require: once((id) => process.getBuiltinModule(id) ?? createRequire(bundle)(id)),
    __dirname: path.dirname(bundle),
    $part: once((name) =>
      run(use + name, `${sectionAt(source, source.indexOf(`${PART}${name};`))}\nreturn $${name}()`),
    ),
  };

  function run(key: string, body: string): unknown {
    const text = `(function (${Object.keys(scope).join()}) {${body}\n})`;
    const cachedData = cache.read(key);
    const script = new Script(text, { filename: bundle, cachedData });
    used.push({ key, text, script, known: cachedData && !script.cachedDataRejected ? cachedData.length : 0 });
    return (script.runInThisContext() as (...args: unknown[]) => unknown)(...Object.values(scope));
  }

  const isWarm = (): boolean => used.every(({ known }) => known > 0);

  /** New bytecode is the sign of a new bundle or a new Node, which leave the old entries behind. */
  function sweepIfCold(): void {
    if (!isWarm()) cache.sweep();
  }

  run(use, sectionAt(source, 0));
  return {
    exports: module.exports,
    cache,
    get wasWarm() {
      return isWarm();
    },
    remember() {
      for (const section of used) cache.write(section.key, () => compiledSoFar(section));
      sweepIfCold();
    },
    rememberWhole() {
      for (const { key, text, known } of used) if (!known) cache.write(key, () => compileWhole(text));
      sweepIfCold();
    },
  };
}

function once(load: (name: string) => unknown): (name: string) => unknown {
  const loaded = new Map<string, unknown>();
  return (name) => loaded.get(name) ?? loaded.set(name, load(name)).get(name);
}

function sectionAt(source: Buffer, start: number): string {
  const end = source.indexOf(PART, start + 1);
  return source.toString("utf8", start, end < 0 ? undefined : end);
}

function compiledSoFar({ script, known }: Section): Buffer | undefined {
  const data = script.createCachedData();
  return data.length > known + WORTH_BYTES ? data : undefined;
}

/** V8 has no option for this but a flag. Nothing else runs on this thread while it is changed. */
function compileWhole(text: string): Buffer {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  let script;
  setFlagsFromString("--no-lazy");
  try {
    script = new Script(text);
  } finally {
    setFlagsFromString("--lazy");
  }
  return script.createCachedData();
}
