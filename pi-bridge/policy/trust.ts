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

  /** Even a personal rule's command runs the project's code, such as its tests. */
  runsCommandsOf(scope: Scope): boolean {
    if (scope === "personal" && this.#atRoot) return this.#ctx.isProjectTrusted();
    return (
      this.#isVouchedFor() || (scope === "personal" && !this.#hadResources && this.#ctx.isProjectTrusted())
    );
  }

  #isVouchedFor(): boolean {
    return (this.#vouched ??=
      this.#ctx.isProjectTrusted() && ((this.#atRoot && this.#hadResources) || this.#decision()));
  }

  /** What Pi would decide, without asking, if it were started at the root. */
  #decision(): boolean {
    try {
      return (
        this.#host.parseArgs(process.argv.slice(2)).projectTrustOverride ??
        new this.#host.ProjectTrustStore(this.#layout.agentDir).get(this.#layout.root) ??
        this.#pi.getSettings().defaultProjectTrust === "always"
      );
    } catch {
      return false;
    }
  }
}
