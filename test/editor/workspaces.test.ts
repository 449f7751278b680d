import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, it } from "mocha";
import { pairingDir } from "../../pi-bridge/layout.ts";
import { PROTOCOL } from "../../pi-bridge/protocol.ts";
import { hook, launchOn, withEditor } from "../support/editor/fixture.ts";
import { retry, see, seeNo } from "../support/editor/see.ts";
import type { Workbench } from "../support/editor/workbench.ts";
import { bash, edit, Pi, runPi, startPi } from "../support/pi.ts";
import { TestProject } from "../support/project.ts";

describe("an untrusted workspace", () => {
  let project: TestProject;
  let code: Workbench;

  withEditor(
    () => {
      project = new TestProject({ "a.txt": "old\n" }).withBridge().withRules({
        rules: {
          careful: { when: { writes: "a.txt" }, message: "Careful." },
          "ask-first": { when: { runs: "publish" }, level: "soft-block" },
        },
      });
      return launchOn(project, { untrusted: true });
    },
    (opened) => (code = opened),
  );

  it("only watches: it shows hits, offers no change and answers no question", async () => {
    await code.open("a.txt");
    const pi = new Pi(project, [{ gate: "paired" }, edit("a.txt", "old", "new"), bash("publish")]);
    await see(code.status, /1 session/);
    pi.script.open("paired");
    await pi.exited;
    assert.equal(pi.hits.at(-1)?.answer?.choice, "nobody");
    await see(code.editor.marks, ["new ⟵ Careful."]);
    await see(code.editor.lenses, ["careful | Dismiss"]);
    await see(code.rules.rows, /^careful — notify · 1 hit/);
    assert.equal(await code.rules.row("careful").getByRole("checkbox").count(), 0);

    await code.page.keyboard.press("F1");
    await code.type(">Hooklens: ");
    await see(code.choices, /Clear Hits/);
    await seeNo(code.choices, /Set Rule Level|Install Bridge|New Rule/);
    await code.page.keyboard.press("Escape");
  });
});

describe("a folder in which Pi has never run", () => {
  let project: TestProject;
  let code: Workbench;

  withEditor(
    () => {
      project = new TestProject().withBridge("personal");
      return launchOn(project.withRules({ rules: { all: { when: { tool: "bash" } } } }, "personal"));
    },
    (opened) => (code = opened),
  );

  async function reopenDormant() {
    await code.run("View: Show Explorer");
    await Promise.all([code.page.waitForEvent("load"), code.run("Developer: Reload Window")]);
    await code.run("Developer: Show Running Extensions");
    await code.page.locator(".runtime-extensions-editor .extension", { hasText: "Hooklens" }).waitFor();
    assert.deepEqual(await code.status(), []);
  }

  it("is left alone until a view is opened, a command is run or Pi starts", async () => {
    await see(code.rules.rows, /^all — notify/);

    await reopenDormant();
    await code.run("Hooklens: Go to Rule", "all");
    await see(code.tab, ["hooklens.jsonc"]);
    await code.tidy();

    await reopenDormant();
    await runPi(project, [bash("ls")]);
    await see(code.status, /1 hit/);
  });
});

describe("a workspace of two folders, one opened through a link", () => {
  let project: TestProject;
  let code: Workbench;

  withEditor(
    () => {
      project = new TestProject({
        "shop/a.txt": "old\n",
        "bank/.git/HEAD": "",
        "elsewhere/.git/HEAD": "",
        "shop/.git/HEAD": "",
      });
      symlinkSync(project.path("shop"), project.path("link"), "junction");
      project.write("both.code-workspace", JSON.stringify({ folders: [{ path: "link" }, { path: "bank" }] }));
      return launchOn(project, { workspace: project.path("both.code-workspace") });
    },
    (opened) => (code = opened),
  );

  it("says what to do next in each empty view", async () => {
    await see(code.rules.message, /no hooks or rules yet.*New Rule/);
    await see(code.hits.message, /Install Bridge/);
    await see(code.lifecycle.message, /run pi in any terminal/);
    await see(code.status, []);
  });

  it("lists each folder's rules apart, and personal ones once", async () => {
    await code.run("Hooklens: Install Bridge for All Projects");
    await see(code.lifecycle.message, /^Run pi in this folder/);
    for (const name of ["shop", "bank"])
      project.write(
        `${name}/.pi/extensions/guard.ts`,
        hook(`ctx.ui.notify("Mind the ${name}.", "warning");`),
      );
    project.withRules({}, "personal");
    await retry(async () => {
      const rows = (await code.rules.rows()).map((row) => row.replace(/ — .*/, ""));
      assert.deepEqual(rows, ["link", "  guard", "bank", "  guard", "Personal", "  self-guard"]);
    });
  });

  it("sees only its own projects' sessions, and counts a hit for the right one", async () => {
    await startPi(project, { cwd: project.path("elsewhere") });
    await startPi(project, { cwd: project.path("bank") });
    await code.open("a.txt");
    await runPi(project, [edit("a.txt", "old", "new")], { cwd: project.path("shop") });
    await see(code.editor.marks, ["new ⟵ Mind the shop."]);
    await see(code.rules.rows, /^link\n {2}guard — notify · 1 hit.*\nbank\n {2}guard — notify · no hits/);
    await see(code.status, /1 session · 1 hit/);
  });

  it("offers the upgrade to a bridge of another protocol", async () => {
    const socket =
      process.platform === "win32"
        ? String.raw`\\.\pipe\hooklens-${process.pid}`
        : join(project.base, "old.sock");
    const server = createServer().listen(socket).unref();
    const bridge = join(project.extensions("personal"), "hooklens", "index.ts");
    project.write(bridge, project.read(bridge).replace(/bridge \S+\. /, "bridge 0.0.1. "));
    const descriptor = {
      protocol: PROTOCOL - 1,
      version: "0.0.1",
      bridge,
      socket,
      token: "old",
      cwd: project.path("bank"),
    };
    project.write(join(pairingDir(project.agentDir), "old.json"), JSON.stringify(descriptor));

    await see(code.status, /version mismatch/);
    await code.press("Upgrade Bridge", "cannot pair");
    await see(code.notifications, /Upgraded the bridge/);
    assert.doesNotMatch(project.read(bridge), /0\.0\.1/);
    server.close();
  });
});
