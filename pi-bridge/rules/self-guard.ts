/** The built-in rule that keeps the agent from loosening the other rules. */
import { join, sep } from "node:path";
import {
  bridgeDir,
  extensionsDir,
  pairingDir,
  rulesFile,
  SCOPES,
  type Layout,
  type Scope,
} from "../layout.ts";
import type { Level } from "../levels.ts";
import { list } from "../shell/files/disk.ts";
import { literalGlob } from "./globs.ts";
import { SELF_GUARD, type DeclaredRule } from "./model.ts";

/** `blockingHooks` are the entry files of hooks that block only by a stored level. */
export function selfGuard(layout: Layout, scope: Scope, level: Level, blockingHooks: string[]): DeclaredRule {
  const paths = [
    ...SCOPES.flatMap((each) => ownPaths(layout, each)),
    pairingDir(layout.agentDir),
    ...blockingHooks,
  ];
  return {
    ...guardIn(layout, scope, level),
    when: [
      { writes: paths.map((path) => globOf(path, layout)) },
      { runs: ["hooklens level", "hooklens remove"] },
    ],
  };
}

/** The self guard of the personal rules file, bridge and hooks alone. */
export function personalGuard(layout: Layout, level: Level): DeclaredRule {
  const writes = ownPaths(layout, "personal").map((path) => globOf(path, layout));
  return { ...guardIn(layout, "personal", level), when: { writes }, guardsOnly: "personal" };
}

function guardIn(layout: Layout, scope: Scope, level: Level): Omit<DeclaredRule, "when"> {
  const message = "This would change the rules that the agent works under. That is for a person to decide.";
  return { name: SELF_GUARD, scope, file: rulesFile(layout, scope), line: 1, level, message };
}

function ownPaths(layout: Layout, scope: Scope): string[] {
  return [rulesFile(layout, scope), bridgeDir(layout, scope)];
}

/**
 * The globs of the folders that hooks are in, and of the hooks that are only linked there. Which of them block is asked
 * only when one is written.
 */
export function hookPlaces(layout: Layout, { guardsOnly }: DeclaredRule): string[] {
  return (guardsOnly ? [guardsOnly] : SCOPES).flatMap((scope) => {
    const folder = extensionsDir(layout, scope);
    const links = list(folder).filter((entry) => entry.isSymbolicLink());
    return [folder, ...links.map(({ name }) => join(folder, name))].map((path) => globOf(path, layout));
  });
}

/** Inside the project a glob is relative, as a user would have written it. */
function globOf(path: string, { root }: Layout): string {
  return literalGlob(path.startsWith(root + sep) ? path.slice(root.length + 1) : path);
}
