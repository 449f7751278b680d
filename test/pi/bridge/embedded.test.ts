import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, describe, it } from "mocha";
import { hooklens } from "../../support/cli.ts";
import { bash, Script, startPi, stopAllPi, write } from "../../support/pi.ts";
import { REPO, TestProject } from "../../support/project.ts";
import { GUARD, HOOK } from "../../unit/project/samples.ts";
import { guarded, MESSAGE, PARSER, parserRule, projectWith, timesSaid } from "./fixtures.ts";

const DELEGATE = { tool: "sub", input: {} };
const SUBAGENT = `
  import { Type } from "@earendil-works/pi-ai";
  import { createAgentSession, SessionManager } from "@earendil-works/pi-coding-agent";
  export default (pi) => pi.registerTool({ name: "sub", label: "sub", description: "sub", parameters: Type.Object({}),
    async execute(_id, _input, _signal, _update, { cwd, model }) {
      const { session } = await createAgentSession({ cwd, model, sessionManager: SessionManager.inMemory() });
      await session.prompt("go");
      session.dispose();
      return { content: [{ type: "text", text: "done" }], details: {} };
    } });`;

/** Every session that is made in the project gets the scripted model. */
function withModel(project: TestProject) {
  const extensions = [join(REPO, "test/support/scripted-model.ts")];
  return project.write(join(project.agentDir, "settings.json"), JSON.stringify({ extensions }));
}

describe("a subagent in Pi's own process", () => {
  afterEach(stopAllPi);
  const startWithSubagent = (project) => startPi(withModel(project).write(".pi/extensions/sub.ts", SUBAGENT));

  it("warns and asks at the terminal of the session that started it", async () => {
    const project = guarded("soft-block");
    const pi = await startWithSubagent(project);
    pi.onDialog = () => "Allow once";
    await pi.prompt([DELEGATE, write(PARSER), "ok"]);
    assert.match(pi.dialogs[0].title, /In a subagent: write: src\/parser/);
    assert.ok(project.has(PARSER));
    project.withRules({ rules: { rule: parserRule("hard-block") } });
    await pi.prompt([DELEGATE, write(PARSER), "ok"]);
    assert.equal(pi.notices.at(-1), `In a subagent: ${MESSAGE} [rule]`);
  });

  it("shares its parent's allowances, and its hits, hooks' notices and writes count there", async () => {
    const gate = { when: { runs: "git commit", wrote: "src/**" }, level: "hard-block" };
    const project = projectWith({ rules: { ask: parserRule("soft-block"), gate } }, { [HOOK]: GUARD });
    const pi = await startWithSubagent(project);
    pi.onDialog = () => "Allow for this session";
    const task = [DELEGATE, write(PARSER), "ok"];
    const results = await pi.prompt([...task, ...task, bash("git commit")]);
    assert.deepEqual([pi.dialogs.length, results.at(-1).isError], [1, true]);
    assert.equal(pi.notices[0], "In a subagent: A parser change needs a test.");
    assert.equal(pi.hits.map(({ rule }) => rule).join(), "parser-guard,ask,parser-guard,ask,gate");
    assert.match(pi.footer, /5 hits/);
  });

  it("leaves a hook that was switched on meanwhile working for its parent", async () => {
    const project = new TestProject({ [HOOK]: GUARD }).withBridge();
    await hooklens(project, "level parser-guard off");
    const pi = await startWithSubagent(project);
    await hooklens(project, "level parser-guard append-context");
    const results = await pi.prompt([DELEGATE, "ok", write(PARSER)]);
    assert.equal(results[1].isError, false);
    assert.equal(timesSaid(pi.requests.at(-1), "needs a test"), 1);
  });
});

describe("a program that embeds Pi", () => {
  const sdk = pathToFileURL(join(REPO, "node_modules/@earendil-works/pi-coding-agent/dist/index.js"));

  it("has the personal rules of its own agent directory, in each session of a shared loader", () => {
    const rules = { rule: parserRule("hard-block") };
    const project = withModel(new TestProject().withBridge("personal").withRules({ rules }, "personal"));
    const host = `
      import * as Pi from "${sdk.href}";
      const [cwd, agentDir] = [process.cwd(), process.argv[1]];
      const resourceLoader = new Pi.DefaultResourceLoader({ cwd, agentDir });
      await resourceLoader.reload();
      const modelRuntime = await Pi.ModelRuntime.create();
      for (const sessionManager of [Pi.SessionManager.inMemory(), Pi.SessionManager.inMemory()]) {
        const { session } = await Pi.createAgentSession({ agentDir, resourceLoader, modelRuntime, sessionManager });
        await session.setModel(modelRuntime.getModel("script", "m"));
        await session.prompt("go");
        for (const { role, content } of session.messages) if (role === "toolResult") console.log(content[0].text);
        session.dispose();
      }`;
    const { PI_CODING_AGENT_DIR: _, ...env } = project.env;
    const script = new Script([write(PARSER), "ok", write("a"), write(PARSER), "ok"]);
    const printed = execFileSync(process.execPath, ["--input-type=module", "-e", host, project.agentDir], {
      cwd: project.root,
      env: { ...env, SCRIPT_DIR: script.dir },
      stdio: "pipe",
      encoding: "utf8",
    });
    assert.deepEqual(printed.trim().split("\n"), [MESSAGE, "Successfully wrote to a", MESSAGE]);
  });
});
