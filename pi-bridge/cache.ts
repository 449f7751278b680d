// Pi takes each `import` of the bridge's entry through its own loader, which would cost more than the cache saves.
const { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } =
  process.getBuiltinModule("node:fs");
const { tmpdir } = process.getBuiltinModule("node:os");
const { crc32 } = process.getBuiltinModule("node:zlib");

const CHECKSUM_BYTES = 4;
const STALE_MS = 7 * 24 * 3600 * 1000;

/** What one run of a bundle leaves in the temporary directory, to speed up the next. Nothing depends on it. */
export interface Cache {
  /** Gives only what this very bundle wrote, undamaged. */
  read(name: string): Buffer | undefined;
  write(name: string, make: () => Buffer | undefined): void;
  /** Removes what no bundle has used for a week. */
  sweep(): void;
}

export function cacheOf(bundle: Buffer): Cache {
  const folder = quietly(ownFolder);
  const prefix = `${folder}/${process.version}-${process.arch}-${bundle.length}-${crc32(bundle)}`;
  const atFile = <T>(name: string, work: (file: string) => T): T | undefined =>
    folder === undefined ? undefined : quietly(() => work(`${prefix}-${crc32(name)}`));
  return {
    read: (name) => atFile(name, read),
    write: (name, make) => atFile(name, (file) => write(file, make())),
    sweep: () => quietly(() => folder && sweep(folder)),
  };
}

/** It holds code and rules, so it is used only if nobody else can get at it. */
function ownFolder(): string | undefined {
  const uid = process.getuid?.();
  const folder = `${tmpdir()}/hooklens-cache-${uid ?? "user"}`;
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  return uid === undefined || (stats.uid === uid && (stats.mode & 0o077) === 0) ? folder : undefined;
}

/** V8 does not check bytecode for damage, and would crash on it. */
function read(file: string): Buffer | undefined {
  const stored = readFileSync(file);
  const data = stored.subarray(0, -CHECKSUM_BYTES);
  return stored.readUInt32LE(data.length) === crc32(data) ? data : undefined;
}

function write(file: string, data: Buffer | undefined): void {
  if (!data) return;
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

/** Where the volume keeps no access times, an entry in use goes too, and is written again. */
function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const file = `${folder}/${name}`;
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats && Date.now() - Math.max(stats.atimeMs, stats.mtimeMs) > STALE_MS)
      rmSync(file, { force: true });
  }
}

function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
