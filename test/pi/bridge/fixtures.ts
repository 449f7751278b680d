import { execFileSync } from "node:child_process";
import { TestProject } from "../../support/project.ts";

export const MESSAGE = "A parser change comes with a test.";
export const PARSER = "src/parser/lexer.ts";

export function parserRule(level: string, extra = {}) {
  return { when: { writes: "src/parser/**" }, level, message: MESSAGE, ...extra };
}

export function projectWith(content: object | string, files = {}) {
  return new TestProject(files).withBridge().withRules(content);
}

export function guarded(level: string, extra = {}, settings = {}) {
  return projectWith({ ...settings, rules: { "parser-guard": parserRule(level, extra) } });
}

/** A hook whose factory has this body. */
export function hook(body: string) {
  return `export default function (pi) {\n${body}\n}\n`;
}

export function projectWithHooks(hooks: Record<string, string>) {
  const files = Object.entries(hooks).map(([name, body]) => [`.pi/extensions/${name}.ts`, hook(body)]);
  return new TestProject(Object.fromEntries(files)).withBridge();
}

/** Gives RPC mode a `/again` command that reloads Pi. */
export const RELOADER = `pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });`;

export function timesSaid(messages, text: string) {
  return JSON.stringify(messages).split(text).length - 1;
}

export function isAlive(pid: number) {
  try {
    // A process that nobody has reaped is dead, though it can still be signalled.
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}
