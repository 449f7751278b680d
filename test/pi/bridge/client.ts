import { existsSync, readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pairingDir } from "../../../pi-bridge/layout.ts";
import { openChannel } from "../../../pi-bridge/link/channel.ts";
import { PROTOCOL } from "../../../pi-bridge/protocol.ts";
import { eventually } from "../../support/project.ts";

export function descriptors({ agentDir }) {
  const folder = pairingDir(agentDir);
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return files.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}

/** A bare client of the project's one session. Each question is kept, with the means to answer it. */
export async function pair(project, role = "editor") {
  const descriptor = await eventually(() => descriptors(project)[0], "a descriptor");
  const socket = connect(descriptor.socket).unref();
  const channel = openChannel(socket, 2 ** 28);
  const updates = [];
  const questions = [];
  channel.onNotification("update", (update) => updates.push(update));
  channel.onRequest(
    "ask",
    (question, signal) => new Promise((answer) => questions.push({ ...question, signal, answer })),
  );
  const snapshot = await channel.request("hello", { token: descriptor.token, protocol: PROTOCOL, role });
  return {
    descriptor,
    socket,
    channel,
    snapshot,
    questions,
    get records() {
      return [snapshot, ...updates].flatMap(({ records }) => records);
    },
    get hits() {
      return [snapshot, ...updates].flatMap(({ hits }) => hits);
    },
    /** Waits until the records of the run that has just settled are in. */
    settled(runs = 1) {
      return eventually(() => this.records.filter(({ event }) => event === "agent_settled").length >= runs);
    },
  };
}
