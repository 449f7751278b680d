import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { compareVersions, VERSION } from "./version.ts";

/** Every version of the bridge answers on this channel, so its name and what is said on it are fixed. */
const ROLL_CALL = "hooklens:roll-call";

interface Candidate {
  version: string;
  file: string;
}

/**
 * With a project bridge and a personal one loaded, exactly one acts: the newest. This gives a function that says
 * whether it is this one, to be called once all extensions have loaded.
 */
export function standForElection(pi: ExtensionAPI, file: string): () => boolean {
  const self = { version: VERSION, file };
  pi.events.on(ROLL_CALL, (candidates) => void (candidates as Candidate[]).push(self));

  let elected: boolean | undefined;
  return () => {
    if (elected !== undefined) return elected;
    const candidates: Candidate[] = [self];
    pi.events.emit(ROLL_CALL, candidates);
    candidates.sort((a, b) => compareVersions(b.version, a.version) || (a.file < b.file ? -1 : 1));
    return (elected = candidates[0]?.file === file);
  };
}
