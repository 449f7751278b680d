/**
 * Pi's questions, in the editor. A notification with buttons cannot be withdrawn when the terminal answers first, and
 * a quick pick would take the keyboard, so that a stray Enter could allow a call. A progress notification with links
 * has neither fault.
 */
import * as vscode from "vscode";
import type { Question } from "../../pi-bridge/protocol.ts";
import { clip } from "../../pi-bridge/text.ts";
import type { Session } from "../sessions/session.ts";
import { beforeLinks, commandLink, plain } from "../window/text.ts";
import { dotted } from "../window/wording.ts";
import { folderName } from "./files.ts";
import { notify } from "./notify.ts";
import type { Texts } from "./texts.ts";

/** VS Code cuts a notification at 1,000 characters, links included. */
const MAX_TEXT = 400;
const MAX_LINKS = 450;
/** About what a quick pick has room for, in its title and in its box. */
const MAX_IN_PICK = 70;

interface Open {
  question: Question;
  session: Session;
  /** `null` leaves the question to the terminal. */
  answer(option: string | null): void;
  closed: Promise<unknown>;
}

export class Questions implements vscode.Disposable {
  readonly #open = new Map<number, Open>();
  readonly #status = vscode.window.createStatusBarItem("hooklens.question", vscode.StatusBarAlignment.Left);
  readonly #subscriptions: vscode.Disposable;
  readonly #texts: Texts;
  #asked = 0;

  constructor(texts: Texts) {
    this.#texts = texts;
    this.#status.name = "Hooklens Question";
    this.#status.text = "$(debug-pause) Pi is waiting for your answer";
    this.#status.command = "hooklens.answer";
    this.#status.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    const { registerCommand } = vscode.commands;
    this.#subscriptions = vscode.Disposable.from(
      this.#status,
      registerCommand("hooklens.answer", (id: unknown) => this.#pick(id)),
      registerCommand("hooklens.answerWith", (id: number, index: number) => {
        const open = this.#open.get(id);
        open?.answer(open.question.options[index] ?? null);
      }),
      registerCommand("hooklens.readQuestion", (id: number) => this.#read(this.#open.get(id))),
    );
  }

  async ask(question: Question, session: Session, signal: AbortSignal): Promise<string | null> {
    if (signal.aborted) return null;
    const id = this.#asked++;
    const { promise: closed, resolve: answer } = Promise.withResolvers<string | null>();
    signal.addEventListener("abort", () => answer(null));
    this.#open.set(id, { question, session, answer, closed });
    this.#status.show();

    const title = noticeOf(id, question, session);
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    const option = await vscode.window.withProgress(options, (_, cancel) => {
      cancel.onCancellationRequested(() => answer(null));
      return closed;
    });

    this.#open.delete(id);
    if (this.#open.size === 0) this.#status.hide();
    return option;
  }

  dispose(): void {
    for (const open of this.#open.values()) open.answer(null);
    this.#subscriptions.dispose();
  }

  /** For the keyboard, and for when notifications are hidden. With no id, it takes the oldest question. */
  async #pick(id: unknown): Promise<void> {
    const open = typeof id === "number" ? this.#open.get(id) : this.#open.values().next().value;
    if (!open) return notify("info", "Pi is not waiting for an answer.");
    const { question, session } = open;
    const withdrawn = new vscode.CancellationTokenSource();
    void open.closed.then(() => withdrawn.cancel());
    const items = question.options.map((option) => ({
      label: plain(option),
      run: (): unknown => open.answer(option),
    }));
    if (Math.max(question.title.length, question.detail?.length ?? 0) > MAX_IN_PICK)
      items.push({ label: "$(book) Read all", run: () => this.#read(open) });
    const heading = {
      title: `${askerOf(session)} ${lineOf(question.title)}`,
      placeHolder: lineOf(question.detail ?? ""),
    };
    const picked = await vscode.window.showQuickPick(items, heading, withdrawn.token);
    await picked?.run();
  }

  async #read(open: Open | undefined): Promise<void> {
    if (open) await this.#texts.show("Pi's question", textOf(open.question));
  }
}

function askerOf({ cwd }: Session): string {
  return `Pi in ${folderName(cwd)} asks:`;
}

function textOf({ title, detail }: Question): string {
  return detail ? `${title}\n\n${detail}` : title;
}

/** Where there is only one line, two commands must not read as one. */
function lineOf(text: string): string {
  return plain(dotted(...text.split("\n")), MAX_TEXT);
}

function noticeOf(id: number, question: Question, session: Session): string {
  const line = lineOf(textOf(question));
  const label = (option: string): string => plain(option, 60).replaceAll("]", "］");
  const choices = dotted(
    ...question.options.map((option, index) => commandLink(label(option), "hooklens.answerWith", id, index)),
  );
  const links = dotted(
    Math.max(line.length, textOf(question).length) >= MAX_TEXT &&
      commandLink("Read all", "hooklens.readQuestion", id),
    choices.length > MAX_LINKS ? commandLink("Answer", "hooklens.answer", id) : choices,
  );
  return `${beforeLinks(`${askerOf(session)} ${clip(line, MAX_TEXT)}`)} → ${links}`;
}
