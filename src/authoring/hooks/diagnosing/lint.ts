/** The mistakes that make a hook do nothing, or stop Pi from starting. */
import type { Finding } from "../../finding.ts";
import { asItRuns, type Outline } from "../reading/outline.ts";
import { eventFindings } from "./events.ts";
import { factoryFindings } from "./factory.ts";
import { failureFinding } from "./findings.ts";
import { fieldFindings, severityFindings, verdictFindings } from "./spellings.ts";

export function lint(outline: Outline): Finding[] {
  // Positions must be those of the file as it stands.
  const { current, tracer, handlers } = asItRuns(outline);
  const findings = [
    ...factoryFindings(tracer, current),
    ...handlers.flatMap((handler) => [
      ...eventFindings(tracer, handler),
      ...fieldFindings(tracer, handler),
      ...verdictFindings(handler),
    ]),
    ...severityFindings(tracer, handlers),
    ...tracer.modules.failures.map(({ file, text, error }) => failureFinding(file, text, error)),
  ];
  return [
    ...new Map(
      findings.map((finding) => [`${finding.file} ${finding.range?.start} ${finding.code}`, finding]),
    ).values(),
  ];
}
