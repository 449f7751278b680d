import type { Socket } from "node:net";
import {
  CancellationTokenSource,
  createMessageConnection,
  type CancellationToken,
  type Message,
  NullLogger,
  SocketMessageReader,
  SocketMessageWriter,
} from "vscode-jsonrpc/node";
import type { Notifications } from "../protocol.ts";

type Params<Method> = Method extends (params: infer P) => unknown ? P : never;
type Result<Method> = Method extends (params: never) => infer R ? R : never;

/** One end of a connection, typed by the requests that each side answers. Nothing above it knows about framing. */
export interface Channel<Theirs, Ours> {
  /** Rejects if the connection closes first. Aborting `signal` tells the other side, which may still reply. */
  request<M extends keyof Theirs & string>(
    method: M,
    params: Params<Theirs[M]>,
    signal?: AbortSignal,
  ): Promise<Result<Theirs[M]>>;
  onRequest<M extends keyof Ours & string>(
    method: M,
    handler: (params: Params<Ours[M]>, signal: AbortSignal) => Result<Ours[M]> | Promise<Result<Ours[M]>>,
  ): void;
  /** Resolves once the system has taken the message, or the connection has closed. It never rejects. */
  notify<M extends keyof Notifications>(method: M, params: Params<Notifications[M]>): Promise<void>;
  onNotification<M extends keyof Notifications>(
    method: M,
    handler: (params: Params<Notifications[M]>) => void,
  ): void;
  onClose(listener: () => void): void;
  close(): void;
}

/** The library turns a failed write into an unhandled rejection, which would end Pi. The socket's close reports it. */
class QuietWriter extends SocketMessageWriter {
  override write(message: Message): Promise<void> {
    return super.write(message).catch(() => {});
  }
}

/** Speaks JSON-RPC over `socket`. A malformed message, or one of more than `maxBytes`, closes the connection. */
export function openChannel<Theirs, Ours>(socket: Socket, maxBytes: number): Channel<Theirs, Ours> {
  const close = (): void => void socket.destroy();
  const reader = new SocketMessageReader(socket);
  reader.partialMessageTimeout = 0;

  let unparsedBytes = 0;
  socket.on("data", (chunk) => {
    unparsedBytes += chunk.length;
    if (unparsedBytes > maxBytes) close();
  });

  // The library only logs a message that is JSON but not JSON-RPC, or that a handler cannot take.
  const logger = { ...NullLogger, error: close };
  const connection = createMessageConnection(reader, new QuietWriter(socket), logger, {
    messageStrategy: {
      handleMessage(message, next) {
        unparsedBytes = 0;
        return next(message);
      },
    },
  });
  connection.onError(close);
  connection.listen();

  // Messages wait in the library's queue for a few turns of the event loop, and the last ones must not be lost.
  const closed = new Promise((resolve) => socket.once("close", () => setTimeout(resolve, 20).unref()));
  void closed.then(() => connection.dispose());

  return {
    async request(method, params, signal) {
      const source = new CancellationTokenSource();
      signal?.addEventListener("abort", () => socket.destroyed || source.cancel(), { once: true });
      return connection.sendRequest(method, params, source.token);
    },
    onRequest(method: string, handler: (params: never, signal: AbortSignal) => unknown) {
      connection.onRequest(method, async (params: unknown, token: CancellationToken) => {
        const cancelled = new AbortController();
        const abort = (): void => cancelled.abort();
        token.onCancellationRequested(abort);
        socket.once("close", abort);
        try {
          return await handler(params as never, cancelled.signal);
        } finally {
          socket.off("close", abort);
        }
      });
    },
    async notify(method, params) {
      if (!socket.destroyed) await connection.sendNotification(method, params);
    },
    onNotification: (method, handler) => void connection.onNotification(method, handler),
    onClose: (listener) => void closed.then(listener),
    close,
  };
}
