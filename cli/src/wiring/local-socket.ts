import { once } from "node:events";
import { chmod, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { deserialize, serialize } from "node:v8";
import type { VigieEvent } from "@vigie/contracts";
import { describeError, type Logger } from "@vigie/runtime";
import { type Connection, type Pool, type Result, singleSession } from "@vigie/store";

// PGlite admits one process. The one that holds it lends its session and its bus to other commands through a socket.

type Call =
  | { do: "connect" | "release" }
  | { do: "query"; text: string; parameters: readonly unknown[] }
  | { do: "publish"; event: VigieEvent };
type Reply = { result?: Result; error?: { message: string; code?: unknown } };

export interface Host {
  pool: Pool;
  publish(event: VigieEvent): Promise<void>;
}

/** A suspended guest must not keep the only session from the services. */
const IDLE_IN_TRANSACTION_MS = 30_000;
/** Longer socket paths are cut short by the system. */
const MAX_SOCKET_PATH = 100;

const addressFile = (dataDir: string) => join(dataDir, "socket-address");
const send = (socket: Socket, message: Call | Reply) => socket.write(`${serialize(message).toString("base64")}\n`);

async function* messagesOf<Message>(socket: Socket): AsyncGenerator<Message, void> {
  for await (const line of createInterface({ input: socket })) yield deserialize(Buffer.from(line, "base64"));
}

async function attend(socket: Socket, host: Host): Promise<void> {
  let connection: Connection | undefined;
  async function perform(call: Call): Promise<Result | undefined> {
    if (call.do === "query") return connection?.query(call.text, call.parameters);
    if (call.do === "publish") await host.publish(call.event);
    if (call.do === "connect") connection = await host.pool.connect();
    if (call.do === "release") {
      connection?.release();
      connection = undefined;
    }
    return undefined;
  }
  socket.on("timeout", () => socket.destroy(new Error("idle in a transaction")));
  try {
    for await (const call of messagesOf<Call>(socket)) {
      socket.setTimeout(0);
      const reply = await perform(call).then(
        (result) => ({ result }),
        (error) => ({ error: { message: describeError(error), code: error.code } }),
      );
      send(socket, reply);
      if (connection) socket.setTimeout(IDLE_IN_TRANSACTION_MS);
    }
  } finally {
    socket.destroy();
    await connection?.query("rollback", []).finally(connection.release);
  }
}

/** Only the owner can reach the socket. */
export async function hostGuests(dataDir: string, host: Host, log: Logger) {
  const beside = join(dataDir, "socket");
  const path =
    Buffer.byteLength(beside) <= MAX_SOCKET_PATH ? beside : join(await mkdtemp(join(tmpdir(), "vigie-")), "socket");
  await rm(path, { force: true });
  const guests = new Set<Socket>();
  const server = createServer((socket) => {
    guests.add(socket.on("close", () => guests.delete(socket)));
    const left = (error: unknown) => log.debug({ error: describeError(error) }, "a command left the local socket");
    attend(socket.on("error", left), host).catch(left);
  });
  await once(server.listen(path), "listening");
  await chmod(path, 0o600);
  await writeFile(addressFile(dataDir), path, { mode: 0o600 });
  return {
    async close({ waitForGuests }: { waitForGuests: boolean }) {
      await rm(addressFile(dataDir), { force: true });
      if (!waitForGuests) for (const socket of guests) socket.destroy(new Error("the host is stopping"));
      await new Promise((closed) => server.close(closed));
      if (path !== beside) await rm(dirname(path), { recursive: true, force: true });
    },
  };
}

/** Resolves to nothing when no process is hosting. */
export async function visitHost(dataDir: string): Promise<Host | undefined> {
  let socket: Socket;
  try {
    socket = connect(await readFile(addressFile(dataDir), "utf8"));
    await once(socket, "connect");
  } catch (error) {
    if (["ENOENT", "ECONNREFUSED", "ECONNRESET"].includes((error as NodeJS.ErrnoException).code ?? ""))
      return undefined;
    throw error;
  }
  const gone = new Error("the process that holds the store has stopped; run this command again");
  // Replies come in the order of the calls, and so do the results of `next`.
  const replies = messagesOf<Reply>(socket.on("error", () => socket.destroy()));
  async function call(message: Call): Promise<Result> {
    if (!socket.writable) throw gone;
    send(socket, message);
    const { value: reply } = await replies.next().catch(() => Promise.reject(gone));
    if (!reply) throw gone;
    if (reply.error) throw Object.assign(new Error(reply.error.message), { code: reply.error.code });
    return reply.result ?? { rows: [], rowCount: 0 };
  }
  return {
    publish: async (event) => void (await call({ do: "publish", event })),
    pool: singleSession({
      acquire: () => call({ do: "connect" }),
      release: () => call({ do: "release" }),
      query: (text, parameters) => call({ do: "query", text, parameters }),
      end: async () => void socket.end(),
    }),
  };
}
