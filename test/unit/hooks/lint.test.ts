import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { describe, it } from "mocha";
import { lintSource } from "../../../src/authoring/hooks/scan.ts";
import { splice } from "../../../src/authoring/hooks/source/ranges.ts";
import { EXAMPLES, hookWith, Workbench } from "./workbench.ts";

const lint = (text: string, file = "/hooks/guard.ts") => lintSource(file, text);
const on = (event: string, handler = "() => {}") =>
  `export default (api) => {\n  api.on('${event}', ${handler});\n};\n`;

/** Each mistake: its code and line, the hook, and the hook once it is fixed. */
const MISTAKES: [string, number, string, string][] = [
  ["unknown-event", 2, on("execution_start"), on("tool_execution_start")],
  ["unknown-event", 2, on("toolCall"), on("tool_call")],
  ["unknown-event", 2, on("tool_calls"), on("tool_call")],
  ["unknown-event", 2, on("tool_reuslt"), on("tool_result")],
  ["unknown-event", 2, on("PreToolUse"), on("tool_call")],
  ["wrong-field", 3, hookWith("log(event.tool);"), hookWith("log(event.toolName);")],
  [
    "wrong-field",
    3,
    hookWith("log((event as any)?.args.path);"),
    hookWith("log((event as any)?.input.path);"),
  ],
  ["wrong-field", 3, hookWith("const { args } = event;"), hookWith("const { input: args } = event;")],
  [
    "wrong-field",
    2,
    on("tool_result", "({ tool: name }) => {}"),
    on("tool_result", "({ toolName: name }) => {}"),
  ],
  [
    "wrong-field",
    2,
    on("tool_execution_start", "(e) => log(e.input)"),
    on("tool_execution_start", "(e) => log(e.args)"),
  ],
  [
    "wrong-field",
    1,
    hookWith("name(event);", "const name = (e) => e.tool;"),
    hookWith("name(event);", "const name = (e) => e.toolName;"),
  ],
  [
    "wrong-verdict",
    3,
    hookWith("return { abort: true, message };"),
    hookWith("return { block: true, reason: message };"),
  ],
  [
    "wrong-verdict",
    3,
    hookWith('return { block: true, message: "No" };'),
    hookWith('return { block: true, reason: "No" };'),
  ],
  [
    "wrong-severity",
    3,
    hookWith('ctx.ui.notify("Hm", "warn");'),
    hookWith('ctx.ui.notify("Hm", "warning");'),
  ],
  [
    "wrong-severity",
    3,
    hookWith('const { notify } = ctx.ui; notify("Hm", "warn" as any);'),
    hookWith('const { notify } = ctx.ui; notify("Hm", "warning" as any);'),
  ],
  [
    "no-factory",
    1,
    "export function guard(pi) {}\n",
    "export function guard(pi) {}\n\nexport default guard\n",
  ],
];

describe("a hook's findings", () => {
  for (const [code, line, wrong, right] of MISTAKES)
    it(`include ${code} for ${wrong.split("\n")[line - 1].trim()}`, () => {
      const findings = lint(`\uFEFF${wrong}`);
      assert.deepEqual(
        findings.map((finding) => [finding.code, finding.line]),
        [[code, line]],
      );
      assert.equal(splice(wrong, findings[0].fix.replacements), right);
      assert.deepEqual(lint(right), []);
    });

  it("give the line of a syntax error", () => {
    const [finding] = lint(hookWith("if (a {").replaceAll("\n", "\r\n"));
    assert.deepEqual([finding.code, finding.line], ["syntax-error", 3]);
    assert.match(finding.message, /^Syntax error: Unexpected token, expected "\)"\. Pi will not start/);
  });

  it("give the file of a syntax error in an import", () => {
    const files = {
      "index.ts": hookWith("return judge();", 'import { judge } from "./judge.ts";'),
      "judge.ts": "\nexport {",
    };
    const [{ file, line, code }] = new Workbench().withHook("guard", files).hooks[0].findings;
    assert.deepEqual([file.endsWith("judge.ts"), line, code], [true, 2, "syntax-error"]);
  });

  it("include a default export that is no function", () => {
    for (const text of ["", "export default { setUp() {} };", "module.exports = { helper: 1 };"])
      assert.deepEqual(
        lint(text).map(({ code }) => code),
        ["no-factory"],
      );
  });

  it("offer no fix for an event that is like no other", () => {
    assert.deepEqual(
      lint(on("lunch")).map(({ code, fix }) => [code, fix]),
      [["unknown-event", undefined]],
    );
  });

  it("say so when a hook is too large or too deep to read", () => {
    for (const text of [" ".repeat(2_000_001), "(".repeat(100_000)])
      assert.deepEqual(
        lint(text).map(({ code }) => code),
        ["unreadable"],
      );
  });

  it("are none for code that only looks mistaken", () => {
    const sound = [
      on("tool_execution_start", "(event) => log(event.args)"),
      on("session_before_fork", "() => ({ cancel: true })"),
      hookWith("log(event.input.args, event.input ?? event.args);\nlist.map((event) => event.tool);"),
      hookWith('logger.notify("Hm", "warn");'),
      'export default (pi) => { pi.events.on("mine", f); process.on("exit", f); pi.on(name(), f); };',
      'export { default } from "some-package";',
      "module.exports = (pi) => {};",
      "export default wrap((pi) => {});",
    ];
    for (const text of sound) assert.deepEqual(lint(text), [], text);
  });

  it("are none for any of Pi's examples", () => {
    const bench = new Workbench();
    cpSync(EXAMPLES, bench.extensions(), { recursive: true });
    const { hooks } = bench;
    assert.ok(hooks.length > 70);
    assert.deepEqual(
      hooks.flatMap(({ findings }) => findings),
      [],
    );
  });
});
