import { basename } from "node:path";
import * as vscode from "vscode";
import type { ListedHit } from "../window/hit-log.ts";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { accountOf, ago, dotted, subjectOf, verdictOf } from "../window/wording.ts";
import { hitCard } from "./cards.ts";
import { iconOf } from "./levels.ts";
import type { Marks } from "./marks.ts";
import { ruleTraits, running, traits } from "./target.ts";
import { type Row, Tree } from "./tree.ts";

export function showHits(store: Store, marks: Marks): vscode.Disposable {
  const tree: Tree = new Tree("hits", () => tree.page("hits", store.hits.all, hitRow));

  function hitRow(listed: ListedHit): Row {
    const { hit, ruleKey } = listed;
    const rule = store.projects.rule(ruleKey)?.rule;
    const [place, another] = hit.places;
    const subject =
      place && !another && hit.call?.tool !== "bash" ? basename(marks.fileOf(hit, place)) : subjectOf(hit);
    const dismissed = store.hits.isDismissed(hit);
    const hitIds = [hit.id];
    return {
      id: hit.id,
      ruleKey,
      hitIds,
      label: plain(hit.rule),
      description: plain(dotted(verdictOf(hit), plain(subject, 60), ago(hit.at), dismissed && "dismissed")),
      iconPath: hit.kind === "automation" ? new vscode.ThemeIcon("gear") : iconOf(hit.level, dismissed),
      contextValue: traits({ ...(rule && ruleTraits(rule)), marked: marks.shows(hit) }),
      accessibilityInformation: { label: plain(dotted(hit.rule, hit.level, accountOf(hit), subjectOf(hit))) },
      click: running("openHit", { hitIds }),
      explain: () => hitCard(store, listed),
    };
  }

  return vscode.Disposable.from(tree, marks.onDidChange(tree.redraw));
}
