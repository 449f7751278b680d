import * as vscode from "vscode";
import { reportingFailure } from "../views/notify.ts";
import type { Target } from "../views/target.ts";
import * as bridge from "./bridge.ts";
import type { Command, Context } from "./context.ts";
import * as evidence from "./evidence.ts";
import * as hits from "./hits.ts";
import * as levels from "./levels.ts";
import * as rules from "./rules.ts";
import { testCall } from "./test-call.ts";

/** Each is registered as `hooklens.<its name>`. */
const COMMANDS: Record<string, Command> = {
  ...bridge,
  ...evidence,
  ...hits,
  ...inTurn(levels),
  ...rules,
  testCall,
};

export function registerCommands(context: Context): vscode.Disposable {
  const registrations = Object.entries(COMMANDS).map(([name, command]) =>
    vscode.commands.registerCommand(`hooklens.${name}`, async (argument?: Target | vscode.Uri | null) => {
      const target = argument instanceof vscode.Uri ? { file: argument.fsPath } : (argument ?? {});
      // The command may be what activated the extension.
      await context.projects.ready;
      await reportingFailure(() => command(context, target));
    }),
  );
  return vscode.Disposable.from(...registrations);
}

/** Each command waits for the one before it, so that the second of two quick clicks starts from what the first did. */
function inTurn(commands: Record<string, Command>): Record<string, Command> {
  let last: Promise<void> = Promise.resolve();
  const queued = Object.entries(commands).map(([name, command]): [string, Command] => [
    name,
    (context, target) => (last = last.then(() => reportingFailure(() => command(context, target)))),
  ]);
  return Object.fromEntries(queued);
}
