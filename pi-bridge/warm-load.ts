/**
 * Loads a bundle with the bytecode that earlier runs compiled. Node's own compile cache holds only a file's top level,
 * and compiling each function at its first call is most of what a start and a first verdict cost.
 */

// Pi takes each `import` through its own loader, which would cost more than all the rest of this file.
const { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } =
  process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { tmpdir } = process.getBuiltinModule("node:os");
const path = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");
const { crc32 } = process.getBuiltinModule("node:zlib");

/** What `scripts/bundle.mjs` puts before the name of each part. */
const PART = "\n//# part ";
const CHECKSUM_BYTES = 4;
/** A cache is written again only if that adds this much. */
const WORTH_BYTES = 2000;

export interface Loaded {
  exports: unknown;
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
  text: string;
  script: InstanceType<typeof Script>;
  /** The file that holds its bytecode. */
  cache: string | undefined;
  /** How many bytes V8 took from that. */
  known: number;
}

/**
 * `bundle` is a CommonJS file, whose parts are compiled only when they are first used. Each call evaluates it afresh.
 * Runs with another `use` keep bytecode of their own.
 */
export function warmLoad(bundle: string, use = ""): Loaded {
  const { main, parts } = split(readFileSync(bundle));
  const folder = quietly(cacheFolder);
  const used: Section[] = [];
  const module = { exports: {} };
  const scope: Record<string, unknown> = {
    module,
    require: (id: string): unknown => process.getBuiltinModule(id) ?? createRequire(bundle)(id),
    __dirname: path.dirname(bundle),
  };

  function run(code: Buffer, ending: string): unknown {
    const text = `(function (${Object.keys(scope).join()}) {${code.toString()}\n${ending}})`;
    const key = `${process.version}-${process.arch}-${text.length}-${crc32(code, crc32(use))}`;
    const cache = folder && `${folder}/${key}`;
    const cachedData = cache === undefined ? undefined : quietly(() => verified(readFileSync(cache)));
    const script = new Script(text, { filename: bundle, cachedData });
    used.push({
      text,
      script,
      cache,
      known: cachedData && !script.cachedDataRejected ? cachedData.length : 0,
    });
    return (script.runInThisContext() as (...args: unknown[]) => unknown)(...Object.values(scope));
  }

  for (const [name, code] of parts) {
    let exports: unknown;
    scope[name] = (): unknown => (exports ??= run(code, `return ${name}()`));
  }
  run(main, "");
  return {
    exports: module.exports,
    get wasWarm() {
      return used.every(({ known }) => known > 0);
    },
    remember() {
      for (const section of used) quietly(() => store(section, section.script.createCachedData()));
    },
    rememberWhole() {
      for (const section of used)
        if (!section.known) quietly(() => store(section, compileWhole(section.text)));
    },
  };
}

function split(source: Buffer): { main: Buffer; parts: Map<string, Buffer> } {
  const parts = new Map<string, Buffer>();
  let main = source;
  for (let start; (start = main.lastIndexOf(PART)) >= 0; main = main.subarray(0, start)) {
    const name = start + PART.length;
    parts.set(main.toString("utf8", name, main.indexOf("\n", name)).trim(), main.subarray(start));
  }
  return { main, parts };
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

/** Bytecode is code, so it is taken only from a folder that nobody else can write to. */
function cacheFolder(): string | undefined {
  const uid = process.getuid?.();
  const folder = path.join(tmpdir(), `hooklens-bytecode-${uid ?? "user"}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  return uid === undefined || (stats.uid === uid && (stats.mode & 0o077) === 0) ? folder : undefined;
}

/** V8 does not check what it is given for damage, and would crash on it. */
function verified(stored: Buffer): Buffer | undefined {
  const data = stored.subarray(0, -CHECKSUM_BYTES);
  return stored.readUInt32LE(data.length) === crc32(data) ? data : undefined;
}

function store({ cache, known }: Section, data: Buffer): void {
  if (cache === undefined || data.length <= known + WORTH_BYTES) return;
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(data));
  const staged = `${cache}.${process.pid}`;
  try {
    writeFileSync(staged, Buffer.concat([data, checksum]));
    renameSync(staged, cache);
  } finally {
    rmSync(staged, { force: true });
  }
}

/** Without the cache, the bundle is only slower to start. */
function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
