import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { PROTOCOL, type Descriptor } from "../protocol.ts";
import { VERSION } from "../version.ts";
import { addressFor, type Address } from "./address.ts";

const open = new Set<Listener>();

/** Pi can exit without shutting its sessions down. */
function closeAll(): void {
  for (const listener of open) listener.close();
}

/** A session's owner-only socket, and the descriptor that announces it. Neither keeps Pi alive. */
export class Listener {
  readonly token = crypto.randomUUID();
  readonly #server: Server;
  readonly #file: string;
  readonly #address: Address;

  constructor(pairingDir: string, onSocket: (socket: Socket) => void) {
    const id = crypto.randomUUID().slice(-12);
    mkdirSync(pairingDir, { recursive: true, mode: 0o700 });
    chmodSync(pairingDir, 0o700);
    this.#file = join(pairingDir, `${id}.json`);
    this.#address = addressFor(pairingDir, id);
    this.#server = createServer((socket) => onSocket(socket.unref().on("error", () => {})));
    this.#server.unref().on("error", () => {});
    if (open.size === 0) process.on("exit", closeAll);
    open.add(this);
  }

  async announce(session: Pick<Descriptor, "bridge" | "cwd">): Promise<void> {
    const { socket } = this.#address;
    // Binding is done by the time `listen` returns, so only a failure has to be waited for.
    if (!this.#server.listen(socket).listening) await once(this.#server, "listening");
    if (process.platform !== "win32") chmodSync(socket, 0o600);

    const descriptor: Descriptor = {
      ...session,
      protocol: PROTOCOL,
      version: VERSION,
      socket,
      token: this.token,
    };
    writeFileSync(`${this.#file}.tmp`, JSON.stringify(descriptor), { mode: 0o600 });
    renameSync(`${this.#file}.tmp`, this.#file);
  }

  /** False once someone has cleared the pairing folder. */
  get announced(): boolean {
    return existsSync(this.#file);
  }

  close(): void {
    open.delete(this);
    if (open.size === 0) process.off("exit", closeAll);
    this.#server.close();
    try {
      for (const path of [this.#file, `${this.#file}.tmp`, ...this.#address.files])
        rmSync(path, { force: true, recursive: true });
    } catch {
      // What is left is a stale descriptor, which clients clear away.
    }
  }
}
