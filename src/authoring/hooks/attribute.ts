/** Tells which of a hook's rules a hit came from. The bridge knows only what the handler said. */
import { addTo } from "../../../pi-bridge/maps.ts";
import { fits } from "../../../pi-bridge/adjustment.ts";
import type { Hit, Saying } from "../../../pi-bridge/hit.ts";
import { levelOf, messageFrom } from "../../../pi-bridge/hooks/hearing.ts";
import { rank, strictest } from "../../../pi-bridge/levels.ts";
import type { Hook, HookRule } from "./scan.ts";

/** One hit for each rule that spoke, or the hit itself where none is known. */
export function attribute(hit: Hit, hooks: readonly Hook[]): Hit[] {
  const origin = hit.hook;
  const onEvent =
    hooks.find(({ file }) => file === origin?.file)?.rules.filter(({ event }) => event === hit.event) ?? [];
  const rules = onEvent.filter(({ handler, handlerHolds }) => !handlerHolds || handler === origin?.handler);
  if (!origin || rules.length === 0) return [hit];

  const spoken = new Map<HookRule, Saying[]>();
  for (const saying of origin.said) {
    const speaker = speakerOf(saying, rules, [...spoken.keys()].at(-1));
    if (speaker) addTo(spoken, speaker, saying);
  }
  const [only, other] = spoken.size > 0 ? spoken.keys() : rules;
  if (!other) return only ? [{ ...hit, rule: only.name }] : [hit];
  if (spoken.size === 0) return [hit];

  const levels = [...spoken].map(([rule, said]) => {
    const own = rule.stored ? rule.level : levelOf(said);
    return rank(own) > rank(hit.level) ? hit.level : own;
  });
  // Whatever adjusted the run, its strictest rule is what gave the hit its level.
  const decisive = levels.lastIndexOf(strictest(levels));
  return [...spoken].flatMap(([rule, said], index) => {
    const level = index === decisive ? hit.level : (levels[index] ?? hit.level);
    const message = messageFrom(said);
    const id = index === 0 ? hit.id : `${hit.id}/${index}`;
    return level === "off" ? [] : { ...hit, id, rule: rule.name, level, message, hook: { ...origin, said } };
  });
}

/** The rule whose pattern fits most exactly. The voice may be that of an earlier level, so it only breaks ties. */
function speakerOf(
  { voice, text }: Saying,
  rules: HookRule[],
  previous: HookRule | undefined,
): HookRule | undefined {
  let best: { rule: HookRule; score: number } | undefined;
  for (const rule of rules) {
    const own = rule.message.replaceAll("…", "*");
    const fitting = [...Object.values(rule.says).flat(), own, `${own} (*.)`].filter((pattern) =>
      fits(pattern, text),
    );
    if (fitting.length === 0) continue;
    const exactness = Math.max(...fitting.map((pattern) => pattern.replaceAll("*", "").length));
    // Several dialogs can share a "Blocked by user", which then belongs to the one just asked.
    const score = exactness * 4 + (rule === previous ? 2 : 0) + (rule.says[voice] ? 1 : 0);
    if (!best || score > best.score) best = { rule, score };
  }
  return best?.rule;
}
