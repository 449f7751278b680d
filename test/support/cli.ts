import { execFile } from "node:child_process";
import { join } from "node:path";
import { REPO, type TestProject } from "./project.ts";

export const CLI = join(REPO, "dist/cli.cjs");

export interface Printed {
  code: number;
  stdout: string;
  stderr: string;
  readonly json;
}

/** Runs the CLI from `npm run build` in a folder of the project. */
export function hooklens(project: TestProject, args: string | string[], folder = "."): Promise<Printed> {
  const words = typeof args === "string" ? args.split(" ") : args;
  return new Promise((done) => {
    const options = { cwd: project.path(folder), env: project.env };
    const child = execFile(process.execPath, [CLI, ...words], options, (_, stdout, stderr) =>
      done({
        code: child.exitCode,
        stdout,
        stderr,
        get json() {
          return JSON.parse(stdout);
        },
      }),
    );
    child.stdin.end();
  });
}
