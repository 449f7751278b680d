/** Hits in the Problems panel, with the same actions as quick fixes. */
import * as vscode from "vscode";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { throttled } from "../window/throttle.ts";
import { subjectOf } from "../window/wording.ts";
import { Drawn } from "./drawn.ts";
import { documentOf, isFile, keyOf, textRange, uriOf } from "./files.ts";
import { type Mark, type Marks, messageOf } from "./marks.ts";

const REST_MS = 300;
const MAX_HOMELESS = 50;

interface Problem {
  file: string;
  mark: Mark;
  diagnostic: vscode.Diagnostic;
}

export function showProblems(store: Store, marks: Marks): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("Hooklens hits");
  const drawn = new Drawn<vscode.Diagnostic[]>();
  let problems: Problem[] = [];

  function inFiles(): Problem[] {
    return [...marks.files.values()].flatMap((marked) => {
      const { file } = marked;
      if (!isFile(file)) return [];
      const document = documentOf(file);
      return (document ? marks.in(document) : marks.inClosed(marked)).map((mark) => problemOf(file, mark));
    });
  }

  /** A hit with no file to open, such as a blocked push, is listed at the rule that fired. */
  function atRules(placed: Problem[]): Problem[] {
    const shown = new Set(placed.flatMap(({ mark }) => mark.hitIds));
    const rest = marks.newest(MAX_HOMELESS).filter(({ hit }) => !shown.has(hit.id));
    return [...Map.groupBy(rest, ({ ruleKey }) => ruleKey)].flatMap(([ruleKey, hits]) => {
      const rule = store.projects.rule(ruleKey)?.rule;
      const [newest] = hits;
      if (!rule || !newest || !isFile(rule.file)) return [];
      const mark = {
        ...newest,
        lines: undefined,
        line: rule.line - 1,
        hitIds: hits.map(({ hit }) => hit.id),
      };
      const problem = problemOf(rule.file, mark);
      problem.diagnostic.message += ` (${plain(subjectOf(mark.hit))})`;
      // Nothing is wrong with the rule itself.
      problem.diagnostic.severity = vscode.DiagnosticSeverity.Information;
      return problem;
    });
  }

  const redraw = throttled(REST_MS, () => {
    const placed = inFiles();
    problems = [...placed, ...atRules(placed)];
    const byFile = Map.groupBy(problems, ({ file }) => file);
    collection.set(
      drawn.changesFor(
        [...byFile].map(([file, own]) => [uriOf(file), own.map(({ diagnostic }) => diagnostic)]),
      ),
    );
  });

  function provideCodeActions(
    document: vscode.TextDocument,
    { start, end }: vscode.Range,
  ): vscode.CodeAction[] {
    return problems
      .filter(
        ({ file, mark }) =>
          start.line <= mark.line && mark.line <= end.line && keyOf(file) === keyOf(document),
      )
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

function problemOf(file: string, mark: Mark): Problem {
  // The line is tinted already, so the squiggle is kept to its first word.
  const { start } = textRange(documentOf(file), mark.line);
  const range = new vscode.Range(start, start);
  const diagnostic = new vscode.Diagnostic(range, messageOf(mark), vscode.DiagnosticSeverity.Warning);
  diagnostic.source = "Hooklens";
  diagnostic.code = mark.hit.rule;
  return { file, mark, diagnostic };
}
