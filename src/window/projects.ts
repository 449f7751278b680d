import { EventEmitter } from "node:events";
import { dirname, join } from "node:path";
import {
  bridgeDir,
  extensionsDir,
  type Layout,
  projectRoot,
  type Scope,
  SCOPES,
} from "../../pi-bridge/layout.ts";
import { messageOf } from "../../pi-bridge/text.ts";
import { realPath } from "../authoring/files.ts";
import type { Finding } from "../authoring/finding.ts";
import type { Rule } from "../authoring/rule.ts";
import type { ProjectRule } from "../project/inventory.ts";
import type { Project } from "../project/project.ts";
import { FolderWatch } from "../sessions/folder-watch.ts";
import type { Link } from "../sessions/link.ts";
import type { Session } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { liesIn } from "../sessions/workspace.ts";
import { observedFindings } from "./deferred.ts";
import { throttled } from "./throttle.ts";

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

interface ListedBridge {
  project: Project;
  scope: Scope;
  file: string;
}

interface ListedHook {
  project: Project;
  /** Its entry file. */
  file: string;
  /** That, and what it imports. */
  files: readonly string[];
}

interface Contents {
  rules: ListedRule[];
  findings: ListedFinding[];
  bridges: ListedBridge[];
  hooks: ListedHook[];
}

interface ProjectsOptions {
  open: (root: string) => Promise<Project>;
  folders: readonly string[];
  sessions: Sessions;
}

export function ruleKey(
  project: Project,
  { scope, kind, name }: Pick<Rule, "scope" | "kind" | "name">,
): string {
  const owner = scope === "project" ? project.layout.root : scope;
  return JSON.stringify([owner, kind === "built-in" ? "declared" : kind, name]);
}

/** A run can give a hook something new to answer for at every call. */
const OBSERVED_REST_MS = 500;

/** The projects in a window, kept true to their files and their running sessions. */
export class Projects extends EventEmitter<{ changed: [] }> {
  /** Resolves once the files have first been read. Until then there are no projects. */
  readonly ready: Promise<void>;

  readonly #options: ProjectsOptions;
  readonly #watch: FolderWatch;
  #folders: readonly string[];
  /** A package of a monorepo can be a project of its own, which shows once Pi has run there. */
  readonly #sessionRoots = new Set<string>();
  #all: Project[] = [];
  #homes = new WeakMap<Session, Project | undefined>();
  #rules = new Map<string, ListedRule>();
  #contents: Contents = { rules: [], findings: [], bridges: [], hooks: [] };
  #watched = new Set<string>();

  constructor(options: ProjectsOptions) {
    super();
    this.#options = options;
    this.#folders = options.folders;
    // The poll is also what keeps "3 min ago" true.
    this.#watch = new FolderWatch({
      folders: () => this.#watched,
      scan: () => this.#read(),
      restMs: 50,
      pollMs: 30_000,
    });
    let known = "[]";
    options.sessions.on("sessions", () => {
      // Past sessions come by the hundred, and change nothing about a rule's state.
      const states = JSON.stringify(options.sessions.links.map((link) => link.state));
      if (states !== known) void this.refresh();
      known = states;
    });
    const relist = throttled(OBSERVED_REST_MS, () => this.#list());
    this.ready = this.refresh().then(() => void options.sessions.on("observed", relist));
  }

  get all(): readonly Project[] {
    return this.#all;
  }

  /** In this and the next three, whatever is personal is listed once, however many projects there are. */
  get rules(): readonly ListedRule[] {
    return this.#contents.rules;
  }

  get findings(): readonly ListedFinding[] {
    return this.#contents.findings;
  }

  get bridges(): readonly ListedBridge[] {
    return this.#contents.bridges;
  }

  get hooks(): readonly ListedHook[] {
    return this.#contents.hooks;
  }

  rule(key: string): ListedRule | undefined {
    return this.#rules.get(key);
  }

  /** The innermost project that holds a real path. */
  holding(path: string): Project | undefined {
    const holders = this.all.filter(({ layout }) => liesIn(layout.root, path));
    return holders.sort((a, b) => b.layout.root.length - a.layout.root.length)[0];
  }

  homeOf(session: Session): Project | undefined {
    if (!this.#homes.has(session)) this.#homes.set(session, this.holding(realPath(session.cwd)));
    return this.#homes.get(session);
  }

  setFolders(folders: readonly string[]): void {
    this.#folders = folders;
    this.#sessionRoots.clear();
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

  async #read(): Promise<void> {
    const { open, sessions } = this.#options;
    const states = sessions.links.map((link) => link.state);
    for (const { root } of states) this.#sessionRoots.add(root);
    const roots = new Set([
      ...this.#folders.map((folder) => projectRoot(realPath(folder))),
      ...this.#sessionRoots,
    ]);
    const all: Project[] = [];
    for (const root of roots)
      all.push(this.#all.find(({ layout }) => layout.root === root) ?? (await open(root)));
    // One that cannot be read fails again when it is listed, and says so there.
    for (const project of all) await project.read(states).catch(() => project.refresh(states));
    this.#all = all;
    this.#homes = new WeakMap();
    this.#list();
  }

  #list(): void {
    const each = this.#all.map((project) => contentsOf(project, this.#options.sessions.links));
    const rules = each.flatMap((contents) => contents.rules);
    const findings = each.flatMap((contents) => contents.findings);
    const bridges = each.flatMap((contents) => contents.bridges);
    const hooks = each.flatMap((contents) => contents.hooks);
    this.#contents = {
      rules: distinct(rules, ({ key }) => key),
      findings: distinct(findings, ({ finding }) => JSON.stringify(finding)),
      bridges: distinct(bridges, ({ file }) => file),
      hooks: distinct(hooks, ({ file }) => file),
    };
    this.#rules = new Map(this.rules.map((listed) => [listed.key, listed]));
    this.#watchFolders();
    this.emit("changed");
  }

  /** Folders are watched from the start of a scan, so one that this scan found needs another. */
  #watchFolders(): void {
    const folders = [
      ...this.#all.flatMap(({ layout }) => foldersOfPi(layout)),
      ...this.hooks.flatMap(({ files }) => files.map((file) => dirname(file))),
    ];
    if (folders.some((folder) => !this.#watched.has(folder))) void this.refresh();
    this.#watched = new Set(folders);
  }
}

function distinct<T>(items: T[], keyOf: (item: T) => string): T[] {
  return [...Map.groupBy(items, keyOf).values()].flatMap((same) => same.slice(0, 1));
}

function foldersOfPi(layout: Layout): string[] {
  const ofScopes = SCOPES.flatMap((scope) => [extensionsDir(layout, scope), bridgeDir(layout, scope)]);
  return [join(layout.root, ".pi"), layout.agentDir, ...ofScopes];
}

/** A project that cannot be read says so in the Rules view, and takes no other project with it. */
function contentsOf(project: Project, links: Link[]): Contents {
  try {
    const { rules, hooks } = project;
    return {
      rules: rules.map((rule) => ({ key: ruleKey(project, rule), project, rule })),
      findings: project.findings(observedFindings(links, hooks)).map((finding) => ({ project, finding })),
      bridges: SCOPES.flatMap((scope) => {
        const file = project.bridge(scope)?.file;
        return file === undefined ? [] : { project, scope, file };
      }),
      hooks: hooks.map(({ file, files }) => ({ project, file, files })),
    };
  } catch (error) {
    const file = extensionsDir(project.layout, "project");
    const finding: Finding = {
      code: "unreadable",
      severity: "error",
      file,
      line: 1,
      message: messageOf(error),
    };
    return { rules: [], findings: [{ project, finding }], bridges: [], hooks: [] };
  }
}
