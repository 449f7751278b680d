/** Hits in the Problems panel, with the same actions as quick fixes. */
import * as vscode from "vscode";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { throttled } from "../window/throttle.ts";
import { subjectOf } from "../window/wording.ts";
import { Drawn } from "./drawn.ts";
import { documentOf, isFile, keyOf, textRange } from "./files.ts";
import { type Mark, type Marks, messageOf } from "./marks.ts";

const REST_MS = 300;
const MAX_HOMELESS = 50;

interface Problem {
  mark: Mark;
  diagnostic: vscode.Diagnostic;
}

interface Stray extends Problem {
  /** That of its rule. */
  file: string;
}

export function showProblems(store: Store, marks: Marks): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("Hooklens hits");
  const drawn = new Drawn<vscode.Diagnostic[]>();
  let atRules = new Map<string, Stray[]>();

  /** A hit with no file to open, such as a blocked push, is listed at the rule that fired. */
  function homeless(): Stray[] {
    const rest = [...marks.newest(MAX_HOMELESS)].filter(
      ({ hit }) => !hit.places.some((place) => isFile(marks.fileOf(hit, place))),
    );
    return [...Map.groupBy(rest, ({ ruleKey }) => ruleKey)].flatMap(([ruleKey, hits]) => {
      const rule = store.projects.rule(ruleKey)?.rule;
      const [newest] = hits;
      if (!rule || !newest) return [];
      const hitIds = hits.map(({ hit }) => hit.id);
      const mark = { ...newest, lines: undefined, line: rule.line - 1, hitIds };
      const { diagnostic } = problemOf(mark, documentOf(rule.file));
      diagnostic.message += ` (${plain(subjectOf(mark.hit))})`;
      // Nothing is wrong with the rule itself.
      diagnostic.severity = vscode.DiagnosticSeverity.Information;
      return { file: rule.file, mark, diagnostic };
    });
  }

  function problemsIn(file: string | vscode.TextDocument): Problem[] {
    const document = typeof file === "string" ? documentOf(file) : file;
    const own = document ? marks.in(document) : marks.inClosed(keyOf(file));
    return [...own.map((mark) => problemOf(mark, document)), ...(atRules.get(keyOf(file)) ?? [])];
  }

  const redraw = throttled(REST_MS, async () => {
    const strays = homeless();
    atRules = Map.groupBy(strays, ({ file }) => keyOf(file));
    const changes = await drawn.changesFor([...marks.files.values(), ...strays], (file) =>
      isFile(file) ? problemsIn(file).map(({ diagnostic }) => diagnostic) : undefined,
    );
    collection.set(changes);
  });

  function provideCodeActions(
    document: vscode.TextDocument,
    { start, end }: vscode.Range,
  ): vscode.CodeAction[] {
    return problemsIn(document)
      .filter(({ mark }) => start.line <= mark.line && mark.line <= end.line)
      .flatMap(({ mark, diagnostic }) =>
        marks.actionsOf(mark).map((command) => ({
          title: `${command.title} (${plain(mark.hit.rule, 60)})`,
          kind: vscode.CodeActionKind.QuickFix,
          diagnostics: [diagnostic],
          command,
        })),
      );
  }

  return vscode.Disposable.from(
    collection,
    marks.onDidChange(redraw),
    vscode.languages.registerCodeActionsProvider(
      { scheme: "file" },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
}

function problemOf(mark: Mark, document: vscode.TextDocument | undefined): Problem {
  // The line is tinted already, so the squiggle is kept to its first word.
  const { start } = textRange(document, mark.line);
  const range = new vscode.Range(start, start);
  const diagnostic = new vscode.Diagnostic(range, messageOf(mark), vscode.DiagnosticSeverity.Warning);
  diagnostic.source = "Hooklens";
  diagnostic.code = plain(mark.hit.rule, 60);
  return { mark, diagnostic };
}
