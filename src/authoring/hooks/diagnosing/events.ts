/** Handlers for events that Pi does not have. */
import { EVENTS, isEventName } from "../../../../pi-bridge/events.ts";
import type { Finding } from "../../finding.ts";
import type { Handler } from "../reading/handler.ts";
import { isCall } from "../source/expressions.ts";
import { textOf } from "../source/ranges.ts";
import type { Tracer } from "../source/tracer.ts";
import { findingAt, retyping } from "./findings.ts";

/** Names from older releases of Pi, and from other agents' hooks, in lower case and letters alone. */
const FORMER_EVENTS: Partial<Record<string, string>> = {
  sessionfork: "session_start",
  sessionswitch: "session_start",
  sessionbeforebranch: "session_before_fork",
  sessionend: "session_shutdown",
  pretooluse: "tool_call",
  beforetoolcall: "tool_call",
  tooluse: "tool_call",
  posttooluse: "tool_result",
  aftertoolcall: "tool_result",
  userpromptsubmit: "input",
  stop: "agent_end",
};

export function eventFindings(tracer: Tracer, { event, registration }: Handler): Finding[] {
  const [argument] = isCall(registration.node)
    ? tracer.invoked(registration.node, registration.frame).arguments
    : [];
  if (isEventName(event) || !argument) return [];
  const literal = tracer
    .values({ ...registration, node: argument })
    .find(({ node }) => textOf(node).slice(1, -1) === event)?.node;
  if (!literal) return [];
  const meant = eventMeantBy(event);
  const message = `Pi has no "${event}" event, so this handler never runs.${meant ? ` Did you mean "${meant}"?` : ""}`;
  return [
    findingAt(literal, "unknown-event", message, meant === undefined ? undefined : retyping(literal, meant)),
  ];
}

function eventMeantBy(name: string): string | undefined {
  const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  const typed = lettersOf(name);
  if (Object.hasOwn(FORMER_EVENTS, typed)) return FORMER_EVENTS[typed];
  const tests = [
    (known: string) => known === typed,
    (known: string) => typed.length > 5 && (known.endsWith(typed) || typed === `on${known}`),
    (known: string) => isOneSlipApart(known, typed),
  ];
  const candidates = tests.map((test) => Object.keys(EVENTS).filter((event) => test(lettersOf(event))));
  return candidates.find((events) => events.length === 1)?.[0];
}

/** One letter added, dropped or changed, or two swapped. */
function isOneSlipApart(a: string, b: string): boolean {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const skips = [
    [1, 0],
    [0, 1],
    [1, 1],
    ...(a[same] === b[same + 1] && a[same + 1] === b[same] ? [[2, 2]] : []),
  ];
  return skips.some(([inA = 0, inB = 0]) => a.slice(same + inA) === b.slice(same + inB));
}
