import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { ToolCall } from "../ladder/firing.ts";
import { textOf } from "../text.ts";
import { actionOf, enabled } from "./automation.ts";
import type { Shared } from "../shared.ts";

type Content = ToolResultEvent["content"];

/** The head and tail of a long result, with its images. One that this would not shorten is given back as it is. */
export function truncate(content: Content, call: ToolCall, { policy, hits }: Shared): Content {
  const [tightest] = enabled(policy.latest, "truncate").sort((a, b) => a.truncate - b.truncate);
  if (!tightest) return content;
  const text = textOf(content);
  if (text.length <= tightest.truncate) return content;

  const half = Math.floor(tightest.truncate / 2);
  // A cut must not leave half of a surrogate pair, which providers refuse.
  const head = text.slice(0, tightest.truncate - half).replace(/[\uD800-\uDBFF]$/, "");
  const tail = text.slice(text.length - half).replace(/^[\uDC00-\uDFFF]/, "");
  const leftOut = `${text.length - head.length - tail.length} of ${text.length} characters left out`;
  const shortened = `${head}\n[… ${leftOut} …]\n${tail}`;
  if (shortened.length >= text.length) return content;
  hits.record(actionOf(tightest, `Shortened a result: ${leftOut}.`), { event: "tool_result", call });
  return [{ type: "text", text: shortened }, ...content.filter(({ type }) => type !== "text")];
}
