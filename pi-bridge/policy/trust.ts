import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Host } from "../host.ts";
import type { Layout, Scope } from "../layout.ts";

/**
 * Whether Pi trusts the project. Hooklens only ever reads that decision.
 *
 * Pi also calls a folder trusted when it finds nothing there to trust, as in a subfolder of an untrusted project, or
 * in a project whose rules file turns up later. That is nobody's word for the project's commands.
 */
export class Trust {
  readonly #host: Host;
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #layout: Layout;
  readonly #atRoot: boolean;
  readonly #hadResources: boolean;
  #vouched: boolean | undefined;

  constructor(host: Host, pi: ExtensionAPI, ctx: ExtensionContext, layout: Layout, atRoot: boolean) {
    this.#host = host;
    this.#pi = pi;
    this.#ctx = ctx;
    this.#layout = layout;
    this.#atRoot = atRoot;
    this.#hadResources = host.hasTrustRequiringProjectResources(layout.root);
  }

  get readsProjectRules(): boolean {
    return this.#atRoot ? this.#ctx.isProjectTrusted() : this.#isVouchedFor();
  }

  /** Even a personal rule's command runs the project's code, such as its tests, so a refusal of trust stops it too. */
  runsCommandsOf(scope: Scope): boolean {
    if (this.#isVouchedFor()) return true;
    const wasNeverInQuestion =
      !this.#hadResources && this.#ctx.isProjectTrusted() && this.#decision() === undefined;
    return scope === "personal" && wasNeverInQuestion;
  }

  /** Whether another Pi, started with no flags, would trust the project too. */
  get isStored(): boolean {
    return this.#decision([]) === true;
  }

  #isVouchedFor(): boolean {
    return (this.#vouched ??=
      this.#ctx.isProjectTrusted() && ((this.#atRoot && this.#hadResources) || this.#decision() === true));
  }

  /** What Pi would decide at the root of a project with extensions. Nothing, if it would have to ask. */
  #decision(args = process.argv.slice(2)): boolean | undefined {
    try {
      return (
        this.#host.parseArgs(args).projectTrustOverride ??
        new this.#host.ProjectTrustStore(this.#layout.agentDir).get(this.#layout.root) ??
        { always: true, never: false, ask: undefined }[this.#pi.getSettings().defaultProjectTrust ?? "ask"]
      );
    } catch {
      return false;
    }
  }
}
