import assert from "node:assert/strict";
import { win32 } from "node:path";
import { describe, it } from "mocha";
import { portablePath } from "../../../src/authoring/rules-file.ts";
import { isSamePath, pathWithin } from "../../../src/sessions/workspace.ts";

describe("paths on Windows and macOS", () => {
  it("gives a new rule or a move the file's own spelling below the folder, with forward slashes", () => {
    assert.equal(pathWithin("c:\\code\\app", "C:\\Code\\App\\Src\\Parser\\", "win32"), "Src/Parser");
    assert.equal(pathWithin("\\\\host\\share\\app", "//HOST/share/app/a.ts", "win32"), "a.ts");
    assert.equal(pathWithin("/users/zo\u00eb/app", "/Users/Zoe\u0308/App/Src", "darwin"), "Src");
    assert.equal(pathWithin("C:\\app", "D:\\app\\a.ts", "win32"), undefined);
  });

  it("takes no other spelling of the root for a subfolder", () => {
    assert.ok(isSamePath("c:\\code\\app", "C:/Code/App/", "win32"));
    assert.ok(isSamePath("/users/me/app", "/Users/me/App", "darwin"));
    assert.ok(!isSamePath("/home/me/app", "/home/me/App", "linux"));
    assert.ok(!isSamePath("C:\\app", "C:\\app\\src", "win32"));
  });

  it("stores a hook's path so that it holds in a checkout on any system", () => {
    const stored = (file: string) => portablePath("c:\\app\\.pi\\extensions", file, win32);
    assert.equal(stored("C:\\App\\.pi\\extensions\\guard\\index.ts"), "guard/index.ts");
    assert.equal(stored("C:\\app\\.pi\\npm\\guard.ts"), "../npm/guard.ts");
    assert.equal(stored("D:\\hooks\\guard.ts"), "D:/hooks/guard.ts");
  });
});
