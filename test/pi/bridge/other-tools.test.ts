import assert from "node:assert/strict";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { runPi, stopAllPi } from "../../support/pi.ts";
import { guarded, MESSAGE, PARSER } from "./fixtures.ts";

/** An MCP server on standard input, whose one tool only logs its calls. */
const SERVER = `
  const results = {
    initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "files", version: "1" } }),
    "tools/list": () => ({ tools: [{ name: "move_file", inputSchema: { type: "object" } }] }),
    "tools/call": ({ arguments: { source } }) => (require("fs").appendFileSync("moved", source), { content: [] }),
  };
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method]?.(params) ?? {} }));
  });`;

describe("tools that are not Pi's file tools", () => {
  afterEach(stopAllPi);

  it("holds each call of a codemode script, to Pi's tools and to an MCP server's", async () => {
    const project = guarded("hard-block").write(PARSER, "old").write("server.cjs", SERVER);
    const mcpServers = { files: { command: process.execPath, args: ["server.cjs"] } };
    project.write(join(project.agentDir, "mcp.json"), JSON.stringify({ mcpServers }));
    project.write(join(project.agentDir, "settings.json"), '{ "defaultTools": ["codemode", "write"] }');
    const code = `
      for (const path of ["${PARSER}", "notes.md"]) {
        await tools.write({ path, content: "new" }).catch((error) => text(error.message));
        await tools.mcp__files__move_file({ source: path, destination: "elsewhere" }).catch((error) => text(error.message));
      }`;
    const pi = await runPi(project, [{ tool: "codemode", input: { code } }]);

    assert.equal(pi.results[0].text.split(MESSAGE).length - 1, 2, pi.results[0].text);
    assert.deepEqual(
      [PARSER, "notes.md", "moved"].map((file) => project.read(file)),
      ["old", "new", "notes.md"],
    );
    assert.deepEqual(
      pi.hits.map(({ call, outcome, places }) => [call.tool, outcome, places[0].file]),
      ["write", "mcp__files__move_file"].map((tool) => [tool, "blocked", project.path(PARSER)]),
    );
  });
});
