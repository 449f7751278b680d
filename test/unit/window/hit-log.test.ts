import { rmSync } from "node:fs";
import { afterEach, beforeEach, describe, it } from "mocha";
import { Project } from "../../../src/project/project.ts";
import { Sessions } from "../../../src/sessions/sessions.ts";
import { HitLog } from "../../../src/window/hit-log.ts";
import { Projects } from "../../../src/window/projects.ts";
import { eventually, TestProject } from "../../support/project.ts";
import { hit, SessionFile } from "../sessions/support.ts";

describe("a window's hits", () => {
  let project: TestProject;
  let sessions: Sessions;
  let projects: Projects;
  let log: HitLog;
  const shows = (messages: string) =>
    eventually(() => log.all.map((listed) => listed.hit.message).join() === messages, messages);

  beforeEach(() => {
    project = new TestProject();
    const [agentDir, folders, kept] = [project.agentDir, [project.root], new Map()];
    sessions = new Sessions({ agentDir, folders, role: "watcher" });
    projects = new Projects({ open: async () => new Project(project, ""), folders, sessions });
    log = new HitLog(sessions, projects, {
      get: (key, fallback) => kept.get(key) ?? fallback,
      update: (key, value) => kept.set(key, value),
    });
  });
  afterEach(() => [sessions, projects].forEach((each) => each.dispose()));

  it("keeps hits of one millisecond in their places when one is revised", async () => {
    const first = hit({ message: "first" });
    const file = new SessionFile(project).hit(first).hit(hit({ message: "second", at: first.at }));
    await shows("second,first");
    file.hit({ ...first, outcome: "blocked", message: "revised" });
    await shows("second,revised");
  });

  it("takes in thousands, clears and restores them, and drops them with their file", async () => {
    const [older, newer] = [new SessionFile(project), new SessionFile(project)];
    const messages = Array.from({ length: 1200 }, (_, n) => String(n));
    for (const [n, message] of messages.entries()) (n % 2 ? newer : older).hit(hit({ message }));
    messages.reverse();
    await shows(messages.join());
    log.clearedAt = log.all[2].hit.at;
    await shows("1199,1198");
    log.clearedAt = 0;
    rmSync(newer.file);
    await shows(messages.filter((message) => Number(message) % 2 === 0).join());
  });

  it("puts a hook's earlier hit down to its rule once the hook is read", async () => {
    const file = project.path(".pi/extensions/guard.ts");
    const hook = { file, handler: 0, said: [{ voice: "notify" as const, text: "Two." }] };
    new SessionFile(project).hit(hit({ kind: "hook", hook, message: "Two." }));
    await shows("Two.");
    project.write(
      file,
      `export default (pi) => pi.on("tool_call", (event, ctx) => {
        if (event.toolName === "edit") ctx.ui.notify("One.", "warning");
        if (event.toolName === "bash") ctx.ui.notify("Two.", "warning");
      });`,
    );
    await eventually(() => projects.rule(log.all[0].ruleKey)?.rule.message === "Two.");
  });
});
