import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parse, type ParseError } from "jsonc-parser";
import { describe, it } from "mocha";
import {
  cutMember,
  pasteMember,
  removeIfEmpty,
  removeMember,
  setMember,
} from "../../../src/authoring/jsonc.ts";

function valueOf(text: string) {
  const errors: ParseError[] = [];
  const value = parse(text.replace(/^\uFEFF/, ""), errors, { allowTrailingComma: true });
  assert.deepEqual(errors, [], text);
  return JSON.parse(JSON.stringify(value));
}

describe("editing JSON with comments", () => {
  it("replaces a value and nothing else", () => {
    const text = '\uFEFF{ "Rules": {\r\n\t"a": { "LEVEL" :/* why */"notify" , }, // note\r\n} }';
    assert.equal(setMember(text, ["rules", "a", "level"], "off"), text.replace("notify", "off"));
  });

  it("tells apart names that differ only in letter case", () => {
    const text = '{"rules": {"A": {"level": "off"}, "a": {"level": "notify"}}}';
    assert.equal(
      setMember(text, ["rules", "a", "level"], "hard-block"),
      text.replace("notify", "hard-block"),
    );
  });

  it("adds a member after its neighbour's comment, in the file's indentation and line ends", () => {
    assert.equal(
      setMember('{\r\n\t"version": 1 // format\r\n}\r\n', ["rules", "a"], { when: { runs: ["x", "y"] } }),
      '{\r\n\t"version": 1, // format\r\n\t"rules": {\r\n\t\t"a": {\r\n\t\t\t"when": { "runs": ["x", "y"] }\r\n\t\t}\r\n\t}\r\n}\r\n',
    );
  });

  it("keeps a one-line object on its line, and a trailing comma trailing", () => {
    assert.equal(setMember('{ "a": 1 }', ["b"], 2), '{ "a": 1, "b": 2 }');
    assert.equal(setMember('{\n  "a": 1,\n}', ["b"], 2), '{\n  "a": 1,\n  "b": 2,\n}');
  });

  it("keeps an object that holds a comment", () => {
    assert.equal(removeIfEmpty('{ "a": 1, "b": {\n} }', ["b"]), '{ "a": 1 }');
    assert.equal(removeIfEmpty('{ "b": { /* soon */ } }', ["b"]), '{ "b": { /* soon */ } }');
  });

  it("carries a member's own comments to its new place", () => {
    const text =
      '{\n  "a": 1, // about a\n  // about all\n\n  // about b\n  "b": {\n    "c": 2 // about c\n  }\n}';
    const { rest, member } = cutMember(text, ["b"]);
    assert.equal(rest, '{\n  "a": 1 // about a\n  // about all\n\n}');
    assert.equal(pasteMember("{}", [], member), '{\n  // about b\n  "b": {\n    "c": 2 // about c\n  }\n}');
  });

  describe("in any layout", () => {
    const gap = fc
      .array(fc.constantFrom(" ", "\t", "\n", "\r\n", "\n  ", '/* c, "x": } */', "// c, }\n"), {
        maxLength: 3,
      })
      .map((parts) => parts.join(""));
    const objects = fc
      .tuple(fc.array(fc.tuple(gap, gap, gap, gap), { maxLength: 4 }), fc.boolean(), gap)
      .map(([members, comma, end]) => {
        const written = members.map(([a, b, c, d], index) => `${a}"k${index}"${b}:${c}${index}${d}`);
        return `{${written.join(",")}${comma && members.length > 0 ? "," : ""}${end}}`;
      });
    const comments = (text: string) => text.match(/\/[*/] c/g)?.length ?? 0;
    const check = (property) => fc.assert(property, { seed: 7, numRuns: 2000 });

    it("adds and removes a member without losing a value or a comment", () => {
      return check(
        fc.property(objects, (text) => {
          const added = setMember(text, ["new", "name"], { x: [1] });
          assert.deepEqual(valueOf(added), { ...valueOf(text), new: { name: { x: [1] } } });
          const removed = removeMember(added, ["new"]);
          assert.deepEqual(valueOf(removed), valueOf(text));
          assert.equal(comments(removed), comments(text));
        }),
      );
    });

    it("moves a member without losing a value or a comment", () => {
      return check(
        fc.property(objects, objects, fc.nat(3), (source, other, index) => {
          const target = other.replaceAll('"k', '"t');
          const { [`k${index}`]: moved, ...others } = valueOf(source);
          fc.pre(moved !== undefined);
          const { rest, member } = cutMember(source, [`k${index}`]);
          const pasted = pasteMember(target, [], member);
          assert.deepEqual(valueOf(rest), others);
          assert.deepEqual(valueOf(pasted), { ...valueOf(target), [`k${index}`]: moved });
          assert.equal(comments(rest + pasted), comments(source + target));
        }),
      );
    });
  });
});
