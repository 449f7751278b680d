import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { describe, it } from "mocha";
import { bash, Script, write } from "../../support/pi.ts";
import { eventually } from "../../support/project.ts";
import { pair } from "./client.ts";
import { projectWith, timesSaid } from "./fixtures.ts";

/** Starts Pi's terminal UI on a pseudo-terminal. */
function startTerminal(project, script, size = "cols 120 rows 50") {
  const { args, env } = script.launch(project, {});
  const command = `stty ${size}; exec ${[process.execPath, ...args, "go"].map((word) => `'${word}'`).join(" ")}`;
  const scriptArgs =
    process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c", command] : ["-qfc", command, "/dev/null"];
  const child = spawn("script", scriptArgs, { cwd: project.root, env: { ...env, TERM: "xterm-256color" } });
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
  return { child, shows: (text) => eventually(() => stripVTControlCharacters(screen).includes(text), text) };
}

describe("Pi's terminal UI", () => {
  it("shows every rung, and its prompt closes when the editor answers", async () => {
    const levels = ["notify", "append-context", "soft-block", "hard-block"];
    const rules = levels.map((level) => [
      level,
      { when: { writes: `${level}*` }, level, message: `Said by ${level}.` },
    ]);
    const project = projectWith({ rules: Object.fromEntries(rules) });
    const script = new Script([
      ...levels.map((level) => write(level)),
      write("soft-block-2"),
      "All finished.",
    ]);
    const { child, shows } = startTerminal(project, script);
    try {
      await shows("Allow for this session");
      child.stdin.write("\r");
      await eventually(() => project.has("soft-block"));
      await shows("write: soft-block-2");
      child.stdin.write("\u001b");
      await shows("All finished.");

      const editor = await pair(project);
      await shows("4 rules · 5 hits · paired");
      script.add([write("soft-block-3"), "Finished again."]);
      child.stdin.write("more\r");
      await shows("write: soft-block-3");
      (await eventually(() => editor.questions[0])).answer("Allow once");
      await shows("Finished again.");
      // Typing reaches the input box only if the dialog has gone.
      child.stdin.write("/hooklens\r");
      await shows("paired with an editor");

      for (const level of ["notify", "append-context", "hard-block"])
        await shows(`Said by ${level}. [${level}]`);
      assert.deepEqual(
        [...levels, "soft-block-2", "soft-block-3"].map((file) => project.has(file)),
        [true, true, true, false, false, true],
      );
      assert.equal(timesSaid(script.requests.at(-1), "Said by append-context."), 1);
    } finally {
      child.kill();
      await once(child, "exit");
    }
  });

  it("fits a soft block, however long the call, and the list of rules to a small screen", async () => {
    const project = projectWith({
      rules: { push: { when: { runs: "git push -f" }, level: "soft-block", message: "No.\n".repeat(40) } },
    });
    const script = new Script([bash(`cat <<EOF\n${"a line\n".repeat(30)}EOF\ngit push --force`)]);
    const { child, shows } = startTerminal(project, script, "cols 80 rows 24");
    try {
      for (const text of ["runs git push --force", "Allow for this session", "Deny"]) await shows(text);
      child.stdin.write("\u001b");
      await shows("done");
      child.stdin.write("/hooklens\r");
      await shows("0 hits  This would change the rules that t…");
    } finally {
      child.kill();
      await once(child, "exit");
    }
  });
});
