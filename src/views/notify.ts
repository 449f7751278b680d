import * as vscode from "vscode";
import { messageOf } from "../../pi-bridge/text.ts";
import { plain } from "../window/text.ts";

/** Buttons by their titles. One that is not a function is left out. */
export type Buttons = Record<string, (() => unknown) | false | undefined>;

const SHOW = {
  info: "showInformationMessage",
  warning: "showWarningMessage",
  error: "showErrorMessage",
} as const;

/** About all that VS Code shows of a notification with no button. */
const ONE_LINE = 55;

/** Shows a message as plain text. It does not wait, since a notification may never be closed. */
export function notify(severity: keyof typeof SHOW, message: string, buttons: Buttons = {}): void {
  const titles = Object.keys(buttons).filter((title) => buttons[title]);
  if (titles.length === 0 && message.length > ONE_LINE) titles.push("OK");
  void vscode.window[SHOW[severity]](plain(message, 900), ...titles).then(async (title) => {
    const press = title !== undefined && buttons[title];
    if (press) await reportingFailure(press);
  });
}

/** Left to VS Code, an error's message would be shown with any links in it live. */
export async function reportingFailure(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof vscode.CancellationError)) notify("error", messageOf(error));
  }
}
