import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before } from "mocha";
import { type Launch, packagedExtension } from "../../../scripts/vscode/profile.ts";
import { stopAllPi } from "../pi.ts";
import { REPO, tempDir, type TestProject } from "../project.ts";
import { openWindow, type Window } from "./window.ts";
import { Workbench } from "./workbench.ts";

/** The first run on a desktop downloads VS Code. */
const START_MS = 10 * 60_000;

/** The packaged extension on a project, without the built-in features that would add marks of their own. */
export function launchOn(project: TestProject, changes: Partial<Launch> = {}): Launch {
  return {
    profile: tempDir(),
    workspace: project.root,
    agentDir: project.agentDir,
    extensions: [packagedExtension()],
    ...changes,
    settings: {
      "git.enabled": false,
      "javascript.validate.enable": false,
      "typescript.validate.enable": false,
      "editor.quickSuggestions": { other: "off" },
      ...changes.settings,
    },
  };
}

/** Opens one window for a suite, and hands it to `use`. A test that fails leaves a picture in .vscode-test/failures. */
export function withEditor(launch: () => Launch | Promise<Launch>, use: (code: Workbench) => unknown) {
  let window: Window | undefined;

  before(async function () {
    this.timeout(START_MS);
    window = await openWindow(await launch());
    const code = new Workbench(window.page);
    await code.showHooklens();
    await use(code);
  });

  afterEach(async function () {
    if (this.currentTest?.state === "failed") {
      const folder = join(REPO, ".vscode-test", "failures");
      mkdirSync(folder, { recursive: true });
      await window?.page.screenshot({
        path: join(folder, `${this.currentTest.title.replace(/\W+/g, "-")}.png`),
      });
    }
    await stopAllPi();
  });

  after(() => window?.close());
}

/** A hook's source, from the body of its handler. */
export function hook(body: string, event = "tool_call") {
  const lines = body.split("\n").map((line) => `    ${line.trim()}\n`);
  return `export default function (pi) {\n  pi.on("${event}", async (event, ctx) => {\n${lines.join("")}  });\n}\n`;
}
