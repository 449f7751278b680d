/**
 * Pi's questions, in the editor. A notification with buttons cannot be withdrawn when the terminal answers first, and
 * a quick pick would take the keyboard, so that a stray Enter could allow a call. A progress notification with links
 * has neither fault.
 */
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Question } from "../../pi-bridge/protocol.ts";
import { clip } from "../../pi-bridge/text.ts";
import type { Session } from "../sessions/session.ts";
import { beforeLinks, commandLink, plain } from "../window/text.ts";
import { dotted } from "../window/wording.ts";
import type { Texts } from "./texts.ts";

/** VS Code cuts a notification at 1,000 characters, links included. */
const MAX_TEXT = 400;
const MAX_LINKS = 450;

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
  #asked = 0;

  constructor(texts: Texts) {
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
      registerCommand("hooklens.readQuestion", async (id: number) => {
        const open = this.#open.get(id);
        if (open) await texts.show("Pi's question", textOf(open.question));
      }),
    );
  }

  async ask(question: Question, session: Session, signal: AbortSignal): Promise<string | null> {
    if (signal.aborted) return null;
    const id = this.#asked++;
    const { promise: closed, resolve: answer } = Promise.withResolvers<string | null>();
    signal.addEventListener("abort", () => answer(null));
    this.#open.set(id, { question, session, answer, closed });
    this.#status.show();

    const title = `${beforeLinks(`${askerOf(session)} ${clip(lineOf(question), MAX_TEXT)}`)} → ${linksOf(id, question)}`;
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
    if (!open) return void vscode.window.showInformationMessage("Pi is not waiting for an answer.");
    const { question, session } = open;
    const withdrawn = new vscode.CancellationTokenSource();
    void open.closed.then(() => withdrawn.cancel());
    const picked = await vscode.window.showQuickPick(
      question.options.map((option) => ({ label: plain(option), option })),
      {
        title: `${askerOf(session)} ${plain(question.title)}`,
        placeHolder: plain(question.detail ?? ""),
      },
      withdrawn.token,
    );
    if (picked) open.answer(picked.option);
  }
}

function askerOf({ cwd }: Session): string {
  return `Pi in ${plain(basename(cwd), 40)} asks:`;
}

function textOf({ title, detail }: Question): string {
  return detail ? `${title}\n\n${detail}` : title;
}

/** A notification has one line, in which two commands must not read as one. */
function lineOf(question: Question): string {
  return plain(dotted(...textOf(question).split("\n")), Infinity);
}

function linksOf(id: number, question: Question): string {
  const label = (option: string): string => plain(option, 60).replaceAll("]", "］");
  const choices = dotted(
    ...question.options.map((option, index) => commandLink(label(option), "hooklens.answerWith", id, index)),
  );
  return dotted(
    lineOf(question).length > MAX_TEXT && commandLink("Read all", "hooklens.readQuestion", id),
    choices.length > MAX_LINKS ? commandLink("Answer", "hooklens.answer", id) : choices,
  );
}
