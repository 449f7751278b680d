import { EventEmitter } from "node:events";
import { dirname, join } from "node:path";
import { bridgeDir, extensionsDir, projectRoot } from "../../pi-bridge/layout.ts";
import { messageOf } from "../../pi-bridge/text.ts";
import { realPath } from "../authoring/files.ts";
import type { Finding } from "../authoring/finding.ts";
import type { Rule } from "../authoring/rule.ts";
import { type ProjectRule, SCOPES } from "../project/inventory.ts";
import { Project } from "../project/project.ts";
import { FolderWatch } from "../sessions/folder-watch.ts";
import type { Link } from "../sessions/link.ts";
import { observedFindings } from "../sessions/observed.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { liesIn } from "../sessions/workspace.ts";

export interface ListedRule {
  /** Names the rule in a command's arguments and in a hit, whatever its level. */
  key: string;
  project: Project;
  rule: ProjectRule;
}

export interface ListedFinding {
  project: Project;
  finding: Finding;
}

export interface ProjectsOptions {
  agentDir: string;
  /** The folder that holds the bridge to install. */
  shipped: string;
  sessions: Sessions;
}

export function ruleKey(
  project: Project,
  { scope, kind, name }: Pick<Rule, "scope" | "kind" | "name">,
): string {
  const owner = scope === "project" ? project.layout.root : scope;
  return JSON.stringify([owner, kind === "built-in" ? "declared" : kind, name]);
}

/** The projects in a window, kept true to their files and their running sessions. */
export class Projects extends EventEmitter<{ changed: [] }> {
  readonly #options: ProjectsOptions;
  readonly #byRoot = new Map<string, Project>();
  readonly #watch: FolderWatch;
  #rules = new Map<string, ListedRule>();
  #findings: ListedFinding[] = [];
  #hookFolders = new Set<string>();

  constructor(options: ProjectsOptions) {
    super();
    this.#options = options;
    // The poll is also what keeps "3 min ago" true.
    this.#watch = new FolderWatch({
      folders: () => this.#watchedFolders(),
      scan: async () => this.#read(),
      restMs: 50,
      pollMs: 30_000,
    });
    let known = "";
    options.sessions.on("observed", () => void this.refresh());
    options.sessions.on("sessions", () => {
      // Past sessions come by the hundred, and change nothing about a rule's state.
      const states = JSON.stringify(options.sessions.links.map((link) => link.state));
      if (states !== known) void this.refresh();
      known = states;
    });
  }

  get all(): Project[] {
    return [...this.#byRoot.values()];
  }

  /** A personal rule is listed once, however many projects there are. */
  get rules(): ListedRule[] {
    return [...this.#rules.values()];
  }

  get findings(): ListedFinding[] {
    return this.#findings;
  }

  rule(key: string): ListedRule | undefined {
    return this.#rules.get(key);
  }

  /** The innermost project that holds a real path. */
  holding(path: string): Project | undefined {
    const holders = this.all.filter(({ layout }) => liesIn(layout.root, path));
    return holders.sort((a, b) => b.layout.root.length - a.layout.root.length)[0];
  }

  setFolders(folders: readonly string[]): void {
    this.#byRoot.clear();
    for (const folder of folders) this.#add(projectRoot(realPath(folder)));
    void this.refresh();
  }

  /** Resolves once the files have been read again. */
  refresh(): Promise<void> {
    return this.#watch.refresh();
  }

  dispose(): void {
    this.removeAllListeners();
    this.#watch.close();
  }

  #add(root: string): void {
    const { agentDir, shipped } = this.#options;
    if (!this.#byRoot.has(root)) this.#byRoot.set(root, new Project({ root, agentDir }, shipped));
  }

  #read(): void {
    const { links } = this.#options.sessions;
    const states = links.map((link) => link.state);
    // A package of a monorepo can be a project of its own, which shows when Pi runs there.
    for (const { root } of states) this.#add(root);

    const rules = new Map<string, ListedRule>();
    const findings = new Map<string, ListedFinding>();
    const sources: string[] = [];
    for (const project of this.all) {
      project.refresh(states);
      const contents = contentsOf(project, links);
      for (const rule of contents.rules) {
        const key = ruleKey(project, rule);
        if (!rules.has(key)) rules.set(key, { key, project, rule });
      }
      for (const finding of contents.findings) findings.set(JSON.stringify(finding), { project, finding });
      sources.push(...contents.sources);
    }
    this.#rules = rules;
    this.#findings = [...findings.values()];
    this.#watchHooks(sources.map((file) => dirname(file)));
    this.emit("changed");
  }

  /** The folders are watched from the start of a scan, so one that this scan found needs another. */
  #watchHooks(folders: string[]): void {
    if (folders.some((folder) => !this.#hookFolders.has(folder))) void this.refresh();
    this.#hookFolders = new Set(folders);
  }

  #watchedFolders(): string[] {
    const ofPi = this.all.flatMap(({ layout }) => [
      join(layout.root, ".pi"),
      layout.agentDir,
      ...SCOPES.flatMap((scope) => [extensionsDir(layout, scope), bridgeDir(layout, scope)]),
    ]);
    return [...ofPi, ...this.#hookFolders];
  }
}

/** A project that cannot be read says so in the Rules view, and takes no other project with it. */
function contentsOf(
  project: Project,
  links: Link[],
): { rules: ProjectRule[]; findings: Finding[]; sources: string[] } {
  try {
    const { rules, hooks } = project;
    const findings = project.findings(observedFindings(links, hooks));
    return { rules, findings, sources: hooks.flatMap(({ files }) => files) };
  } catch (error) {
    const file = extensionsDir(project.layout, "project");
    const finding = {
      code: "unreadable",
      severity: "error",
      file,
      line: 1,
      message: messageOf(error),
    } as const;
    return { rules: [], findings: [finding], sources: [] };
  }
}
