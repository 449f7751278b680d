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

const CHECKSUM_BYTES = 4;
/** A cache is written again only if that adds this much. */
const WORTH_BYTES = 2000;

export interface Loaded {
  exports: unknown;
  /** Whether an earlier run had left bytecode. */
  wasWarm: boolean;
  /** Keeps what has been compiled by now for the next run. */
  remember(this: void): void;
}

/** `bundle` is a CommonJS file. Each call evaluates it afresh. Runs with another `use` keep bytecode of their own. */
export function warmLoad(bundle: string, use = ""): Loaded {
  const source = readFileSync(bundle);
  const file = quietly(() => cacheFileFor(source, use));
  const cachedData = file === undefined ? undefined : quietly(() => verified(readFileSync(file)));
  const script = new Script(`(function (module, require, __dirname) {${source.toString()}\n})`, {
    filename: bundle,
    cachedData,
  });
  const module = { exports: {} };
  const require = (id: string): unknown => process.getBuiltinModule(id) ?? createRequire(bundle)(id);
  (script.runInThisContext() as (...args: unknown[]) => void)(module, require, path.dirname(bundle));

  const known = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  return {
    exports: module.exports,
    wasWarm: known > 0,
    remember() {
      quietly(() => {
        const data = script.createCachedData();
        if (file && data.length > known + WORTH_BYTES) store(file, data);
      });
    },
  };
}

/** Bytecode is code, so it is taken only from a folder that nobody else can write to. */
function cacheFileFor(source: Buffer, use: string): string | undefined {
  const uid = process.getuid?.();
  const folder = path.join(tmpdir(), `hooklens-bytecode-${uid ?? "user"}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (uid !== undefined && (stats.uid !== uid || (stats.mode & 0o077) !== 0)) return undefined;
  return path.join(
    folder,
    `${process.version}-${process.arch}-${source.length}-${crc32(source, crc32(use))}`,
  );
}

/** V8 does not check what it is given for damage, and would crash on it. */
function verified(stored: Buffer): Buffer | undefined {
  const data = stored.subarray(0, -CHECKSUM_BYTES);
  return stored.readUInt32LE(data.length) === crc32(data) ? data : undefined;
}

function store(file: string, data: Buffer): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(data));
  const staged = `${file}.${process.pid}`;
  try {
    writeFileSync(staged, Buffer.concat([data, checksum]));
    renameSync(staged, file);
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
