/**
 * Hooks in the shapes that people write. In each, the rule whose message holds "Alpha" fires on a command that holds
 * "alpha", and so on for "beta" and "gamma".
 */
import type { Level } from "../../../pi-bridge/levels.ts";

export interface Shape {
  /** The entry file, and any others, by name. */
  files: Record<string, string>;
  /** Each rule's word and level, in order. */
  rules: Record<string, Level>;
  /** The levels of the first rule that its source cannot take. */
  stored?: Level[];
  /** The rules that move when the first is lowered or raised. */
  alsoMoves?: string[];
  /** As the author wrote it, a call that meets the first rule never reaches the others. */
  isExclusive?: boolean;
}

const ALL: Level[] = ["off", "notify", "append-context", "soft-block", "hard-block"];
const RAISED: Level[] = ["append-context", "soft-block", "hard-block"];
const PI = '"@earendil-works/pi-coding-agent"';

const ts = (code: string, types = "") => ({
  "index.ts": `import type { ExtensionAPI${types && `, ${types}`} } from ${PI};\n${code}\n`,
});

interface Setting {
  head?: string;
  top?: string;
  state?: string;
  types?: string;
}

const handler = (
  body: string,
  { head = "async (event, ctx) =>", top = "", state = "", types }: Setting = {},
) =>
  ts(
    `${top}
export default function (pi: ExtensionAPI) {${state}
  pi.on("tool_call", ${head} {
    if (event.toolName !== "bash") return;
    const command = String(event.input.command);${body}
  });
}`,
    types,
  );

const A = 'command.includes("alpha")';
const B = 'command.includes("beta")';
const BLOCK_A = '{ block: true, reason: "Alpha is risky." }';
const BLOCK_B = '{ block: true, reason: "Beta is final." }';
const WARN_A = 'ctx.ui.notify("Alpha is risky.", "warning")';
const IN_EVENT = 'JSON.stringify(event.input).includes("alpha")';

const warns = { alpha: "notify" } as const;
const blocks = { alpha: "hard-block" } as const;
const both = { alpha: "hard-block", beta: "hard-block" } as const;

export const SHAPES: Record<string, Shape> = {
  "early-returns": { files: handler(`\n    if (!${A}) return;\n    ${WARN_A};`), rules: warns },
  "warning-then-return": {
    files: handler(`
    if (${A}) {
      ${WARN_A}; // Agreed in review.
      return undefined;
    }
    if (${B}) return ${BLOCK_B};`),
    rules: { alpha: "notify", beta: "hard-block" },
    isExclusive: true,
  },
  "returned-notice": {
    files: handler(`\n    if (${A}) return ${WARN_A};\n    console.log();`),
    rules: warns,
  },
  "switch-cases": {
    files: handler(`
    switch (command.split(" ")[1]) {
      case "alpha":
        return ${BLOCK_A};
      case "beta": {
        return ${BLOCK_B};
      }
      case "gamma":
        ctx.ui.notify("Gamma is slow.", "info");
        break;
      default:
        return undefined;
    }`),
    rules: { ...both, gamma: "notify" },
    isExclusive: true,
  },
  "else-branch": {
    files: handler(`\n    if (!${A}) return;\n    else return ${BLOCK_A};`),
    rules: blocks,
  },
  "else-if-chain": {
    files: handler(`
    if (${A}) {
      return ${BLOCK_A};
    } else if (${B}) {
      return ${BLOCK_B};
    }`),
    rules: both,
  },
  "bare-else-if-chain": {
    files: handler(
      `
    if (command === "") return undefined;
    else if (${A}) return ${BLOCK_A}; // Or else.
    else if (${B}) return ${BLOCK_B};
    else return undefined;`,
      { head: "(event): ToolCallEventResult | undefined =>", types: "ToolCallEventResult" },
    ),
    rules: both,
  },
  "else-if-after-open-branch": {
    files: handler(`
    if (command === "") console.log();
    else if (${A}) return ${BLOCK_A};
    else if (${B}) return ${BLOCK_B};`),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "else-if-after-narrowing": {
    files: handler(`
    const word = ${A} ? undefined : command;
    if (!word) return ${BLOCK_A};
    else if (word.includes("beta")) return ${BLOCK_B};`),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "promise-chain": {
    files: handler(`
    return Promise.resolve(command)
      .then((text) => (text.includes("alpha") ? ${BLOCK_A} : undefined))
      .catch(() => undefined);`),
    rules: blocks,
    stored: ["soft-block"],
  },
  "else-if-by-tool": {
    files: ts(`
export default (api: ExtensionAPI) => {
  api.on("tool_call", (e, context) => {
    if (e.toolName === "bash") {
      if (String(e.input.command).includes("alpha")) return ${BLOCK_A};
    } else if (e.toolName === "write" && e.input.path === "never") {
      context.ui.notify("Delta is odd.");
    }
  });
};`),
    rules: { alpha: "hard-block", delta: "notify" },
  },
  "returned-ternary": { files: handler(`\n    return ${A} ? ${BLOCK_A} : undefined;`), rules: blocks },
  "negated-ternary": {
    files: handler(`\n    const isSafe = !${A};\n    return isSafe ? undefined : ${BLOCK_A};`),
    rules: blocks,
  },
  "ternary-chain": {
    files: handler(`\n    return ${A} ? ${BLOCK_A} : ${B} ? ${BLOCK_B} : undefined;`),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "and-operator": { files: handler(`\n    ${A} && ctx.hasUI && ${WARN_A};`), rules: warns },
  "expression-body": {
    files: ts(`
export default (pi: ExtensionAPI) =>
  pi.on("tool_call", event =>
    ${IN_EVENT} ? ${BLOCK_A} : undefined,
  );`),
    rules: blocks,
  },
  "computed-verdict": {
    files: handler(`\n    return { block: ${A}, reason: "Alpha is risky." };`, { head: "(event) =>" }),
    rules: blocks,
  },
  "no-reason-constant": {
    files: handler(`\n    if (${A}) return { block: true, reason: TEXTS.alpha } as const;`, {
      top: 'const TEXTS = Object.freeze({ alpha: "Alpha " + "is risky." });',
    }),
    rules: blocks,
  },
  "shorthand-reason": {
    files: handler(`
    if (${A}) {
      const choice = "risky";
      const reason = \`Alpha is \${choice}.\`;
      return {
        block: true, // Always.

        reason,
      };
    }`),
    rules: blocks,
  },
  "optional-reason": {
    files: handler(`\n    if (${A}) return { block: true, reason: config.why };`, {
      top: 'const config: { why?: string } = { why: "Alpha is risky." };',
    }),
    rules: blocks,
  },
  "multi-line-template": {
    files: handler(
      `\n    if (${A})\n      return { block: true, reason: \`Alpha is risky:\n  \${command}\nStop.\` };`,
    ),
    rules: blocks,
  },
  "catch-clause": {
    files: handler(`
    let parsed: { size: number };
    try {
      parsed = JSON.parse(${A} ? "{" : "{}");
    } catch {
      return ${BLOCK_A};
    }
    if (parsed.size > 9) console.log(parsed.size);`),
    rules: blocks,
  },
  "inside-try": {
    files: handler(`\n    try {\n      if (${A}) ${WARN_A};\n    } catch {}`),
    rules: warns,
  },
  "narrowing-block": {
    files: handler(`
    const word = ${A} ? undefined : command;
    if (!word) return ${BLOCK_A};
    void word.trim();`),
    rules: blocks,
  },
  "narrowing-before-block": {
    files: handler(`
    const word = ${A} ? undefined : command;
    if (word === undefined) return ${BLOCK_A};
    if (word.includes("beta")) return ${BLOCK_B};`),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "thrown-error": { files: handler(`\n    if (${A}) throw new Error("Alpha is risky.");`), rules: blocks },
  "warning-beside-block": {
    files: handler(`
    if (${A}) {
      if (ctx.hasUI) ctx.ui.notify("Stopped a command.", "error");
      else console.log();
      pi.appendEntry("refused", { command });
      return ${BLOCK_A};
    }
    if (${B}) return ${BLOCK_B};`),
    rules: both,
  },
  "all-clear-notice": {
    files: handler(`
    if (!command.includes("alpha") && !command.includes("harmless")) return;
    if (${A}) return ${BLOCK_A};
    ctx.ui.notify("Command approved.", "info");`),
    rules: blocks,
  },
  "ui-in-condition": {
    files: handler(`\n    if (ctx.hasUI && ${A}) {\n      ${WARN_A};\n    }`),
    rules: warns,
  },
  "ui-around-return": {
    files: handler(`
    if (${A} && ctx.hasUI) {
      ${WARN_A};
      return undefined;
    }
    return undefined;`),
    rules: warns,
  },
  "fields-of-a-parse": {
    files: handler(
      `
    const parsed = parse(command);
    if (parsed.isAlpha) return ${BLOCK_A};
    if (parsed.isBeta) return ${BLOCK_B};`,
      { top: `const parse = (command: string) => ({ isAlpha: ${A}, isBeta: ${B} });` },
    ),
    rules: both,
  },
  "tagged-result": {
    files: handler(
      `
    const result = parse(command);
    if (!result.ok) return { block: true, reason: result.why };
    void result.words.length;`,
      {
        top: `type Parsed = { ok: true; words: string[] } | { ok: false; why: string };
const parse = (command: string): Parsed => (${A} ? { ok: false, why: "Alpha is risky." } : { ok: true, words: [] });`,
      },
    ),
    rules: blocks,
  },
  "constant-verdict": {
    files: handler(`\n    if (${A}) return REFUSAL;`, { top: `const REFUSAL = ${BLOCK_A};` }),
    rules: blocks,
    stored: ALL,
  },
  "warning-helper": {
    files: handler(`\n    if (${A}) warn(ctx, "Alpha is risky.");`, {
      types: "ExtensionContext",
      top: "function warn(ctx: ExtensionContext, text: string) {\n  if (!ctx.hasUI) return;\n  ctx.ui.notify(`Careful: ${text}`);\n}",
    }),
    rules: warns,
  },
  "list-of-checks": {
    files: handler(
      `
    for (const check of CHECKS) {
      const verdict = check(command);
      if (verdict) return verdict;
    }`,
      {
        top: `const CHECKS = [
  (command: string) => (${A} ? ${BLOCK_A} : undefined),
  (command: string) => (${B} ? ${BLOCK_B} : undefined),
];`,
      },
    ),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "ui-in-early-return": {
    files: handler(`\n    if (!${A} || !ctx.hasUI) return;\n    ${WARN_A};`),
    rules: warns,
  },
  "ui-check-at-top": {
    files: handler(`\n    if (!ctx.hasUI) return;\n    const isAlpha = ${A};\n    if (isAlpha) ${WARN_A};`),
    rules: warns,
  },
  "ui-check-and-flag": {
    files: handler(
      `\n    if (!ctx.hasUI || warned) return;\n    if (!${A}) return;\n    warned = true;\n    ${WARN_A};`,
      {
        state: "\n  let warned = false;",
      },
    ),
    rules: warns,
  },
  "ui-around-work": {
    files: handler(`
    if (command && ctx.hasUI) {
      const isAlpha = ${A};
      if (isAlpha) ${WARN_A};
    }`),
    rules: warns,
  },
  "ui-check-for-two": {
    files: handler(`
    if (!ctx.hasUI) return;
    if (${A}) ${WARN_A};
    if (command.includes("gamma")) ctx.ui.notify("Gamma is slow.");`),
    rules: { alpha: "notify", gamma: "notify" },
    stored: RAISED,
  },
  "ui-check-before-effect": {
    files: handler(
      `\n    if (!ctx.hasUI) return;\n    pi.appendEntry("seen", {});\n    if (${A}) ${WARN_A};`,
    ),
    rules: warns,
    stored: RAISED,
  },
  "once-flag": {
    files: handler(
      `\n    if (warned) return;\n    if (${A}) {\n      warned = true;\n      ${WARN_A};\n    }`,
      {
        state: "\n  let warned = false;",
      },
    ),
    rules: warns,
  },
  "once-per-command": {
    files: handler(
      `
    if (!${A} || seen.has(command)) return;
    seen.add(command);
    const text = "Alpha is risky.";
    ctx.ui.notify(text, "warning");`,
      { state: "\n  const seen = new Set<string>();" },
    ),
    rules: warns,
  },
  "once-in-a-field": {
    files: handler(
      `
    if (!state.enabled) return;
    if (${A} && !state.warned) {
      state.warned = true;
      ctx.ui.setStatus("guard", "!");
      ${WARN_A};
    }`,
      { state: "\n  const state = { enabled: true, warned: false };" },
    ),
    rules: warns,
  },
  "once-by-helper": {
    files: handler(`\n    if (${A} && isNew(command)) ${WARN_A};`, {
      top: `const seen = new Set<string>();
function isNew(key: string) {
  if (seen.has(key)) return false;
  seen.add(key);
  return true;
}`,
    }),
    rules: warns,
  },
  "once-in-a-class": {
    files: handler("\n    return watcher.check(command, ctx);", {
      types: "ExtensionContext",
      top: `class Watcher {
  warned = false;
  check = async (command: string, ctx: ExtensionContext) => {
    if (this.warned || !${A}) return;
    this.warned = true;
    ${WARN_A};
  };
}
const watcher = new Watcher();`,
    }),
    rules: warns,
    stored: ["append-context"],
  },
  "once-a-minute": {
    files: handler(
      `
    if (!${A} || Date.now() - last < 60_000) return;
    last = Date.now();
    const text = "Alpha is risky.";
    ctx.ui.notify(text, "warning");`,
      { state: "\n  let last = 0;" },
    ),
    rules: warns,
  },
  "once-by-count": {
    files: handler(`\n    if (${A} && count++ === 0) ${WARN_A};`, { state: "\n  let count = 0;" }),
    rules: warns,
    stored: ["soft-block", "hard-block"],
  },
  "once-noted-first": {
    files: handler(
      `\n    const isNew = !seen.has(command);\n    seen.add(command);\n    if (isNew && ${A}) ${WARN_A};`,
      { state: "\n  const seen = new Set<string>();" },
    ),
    rules: warns,
    stored: ["soft-block", "hard-block"],
  },
  "blocks-only-without-ui": {
    files: handler(`\n    if (!${A}) return;\n    if (!ctx.hasUI) return ${BLOCK_A};\n    ${WARN_A};`),
    rules: warns,
  },
  "voided-and": {
    files: ts(
      `export default (pi: ExtensionAPI) => pi.on("tool_call", (event, ctx) => void (${IN_EVENT} && ${WARN_A}));`,
    ),
    rules: warns,
  },
  "optional-chaining": {
    files: handler(`\n    if (${A}) ctx?.ui?.notify?.("Alpha is risky.");`),
    rules: warns,
  },
  "aliased-ui": {
    files: handler(
      `\n    const { ui } = ctx;\n    const say = ui.notify;\n    if (${A}) say("Alpha is risky.");`,
    ),
    rules: warns,
  },
  "destructured-parameters": {
    files: ts(`
export default function ({ on, sendMessage }: ExtensionAPI) {
  on("tool_call", ({ toolName, input }, { hasUI }) => {
    if (toolName === "bash" && JSON.stringify(input).includes("alpha")) return ${BLOCK_A};
  });
}`),
    rules: blocks,
  },
  "shadowed-context": {
    files: handler(`\n    const ctx = command.trim();\n    if (ctx.includes("alpha")) return ${BLOCK_A};`, {
      head: "function (event)",
    }),
    rules: blocks,
  },
  "no-parameters": {
    files: ts(`
export default function (pi: ExtensionAPI) {
  let last = "";
  pi.on("tool_call", (event) => void (last = JSON.stringify(event.input)));
  pi.on("tool_call", () => {
    if (last.includes("alpha")) return ${BLOCK_A};
  });
}`),
    rules: blocks,
  },
  "named-handler": {
    files: ts(
      `
function guard(event: ToolCallEvent): ToolCallEventResult | undefined {
  if (!${IN_EVENT}) return undefined;
  return ${BLOCK_A};
}

const setUp = (pi: ExtensionAPI) => void pi.on("tool_call", guard);
export { setUp as default };`,
      "ToolCallEvent, ToolCallEventResult",
    ),
    rules: blocks,
    stored: ["append-context"],
  },
  "void-handler": {
    files: ts(
      `
export default function (pi: ExtensionAPI) {
  const watch = (event: ToolCallEvent, ctx: ExtensionContext): void => {
    if (${IN_EVENT}) ${WARN_A};
  };
  pi.on("tool_call", watch);
}`,
      "ExtensionContext, ToolCallEvent",
    ),
    rules: warns,
  },
  "deciding-helper": {
    files: handler("\n    return judge(command, ctx);", {
      types: "ExtensionContext",
      state: `
  async function judge(command: string, ctx: ExtensionContext) {
    if (${A}) return ${BLOCK_A};
    if (${B}) return ${BLOCK_B};
  }`,
    }),
    rules: both,
  },
  "prefixing-helper": {
    files: handler(
      `\n    if (${A}) return deny("Alpha is risky.");\n    if (${B}) return deny("Beta is final.");`,
      {
        top: "const deny = (why: string) => ({ block: true, reason: `[guard] ${why}` });",
      },
    ),
    rules: both,
  },
  "verdict-in-variable": {
    files: handler(
      `
    const verdict = judge(command);
    if (verdict) {
      ctx.ui.notify(verdict.reason, "warning");
      return verdict;
    }`,
      {
        top: `function judge(command: string) {\n  if (${A}) return ${BLOCK_A};\n  if (${B}) return ${BLOCK_B};\n}`,
      },
    ),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "found-row": {
    files: handler(
      `
    const row = ROWS.find(({ word }) => command.includes(word));
    if (row) return { block: true, reason: \`\${row.name} is \${row.why}.\` };`,
      {
        top: 'const ROWS = [\n  { word: "alpha", name: "Alpha", why: "risky" },\n  { word: "beta", name: "Beta", why: "final" },\n];',
      },
    ),
    rules: both,
    alsoMoves: ["beta"],
  },
  "rows-with-levels": {
    files: handler(
      `
    for (const row of ROWS) {
      if (!command.includes(row.word)) continue;
      if (row.level === "block") return { block: true, reason: row.say };
      ctx.ui.notify(row.say, "warning");
    }`,
      {
        top: 'const ROWS = [\n  { word: "alpha", level: "block", say: "Alpha is risky." },\n  { word: "gamma", level: "warn", say: "Gamma is slow." },\n];',
      },
    ),
    rules: { alpha: "hard-block", gamma: "notify" },
  },
  "rows-with-actions": {
    files: handler(
      `
    const row = ROWS.find(({ word }) => command.includes(word));
    switch (row?.action) {
      case "block":
        return { block: true, reason: row.say(command) };
      case "warn":
        ctx.ui.notify(row.say(command), "warning");
    }`,
      {
        top: `const ROWS = [
  { word: "alpha", action: "block", say: (text: string) => \`Alpha is risky: \${text}\` },
  { word: "gamma", action: "warn", say: () => "Gamma is slow." },
];`,
      },
    ),
    rules: { alpha: "hard-block", gamma: "notify" },
  },
  "promising-handler": {
    files: handler(`\n    if (${A}) return Promise.resolve(${BLOCK_A});\n    return Promise.resolve();`, {
      head: "(event): Promise<ToolCallEventResult | void> | void =>",
      types: "ToolCallEventResult",
    }),
    rules: blocks,
    stored: ALL,
  },
  "object-table": {
    files: handler(
      `
    for (const [word, why] of Object.entries({ "alpha": "Alpha is risky.", "beta": "Beta is final." }))
      if (command.includes(word)) return { block: true, reason: why };`,
    ),
    rules: both,
    alsoMoves: ["beta"],
  },
  "inline-confirm": {
    files: handler(
      `\n    if (${A} && !(await ctx.ui.confirm("Sure?", "Alpha is risky."))) return { block: true };`,
    ),
    rules: { alpha: "soft-block" },
    stored: ALL,
  },
  "dialog-with-then": {
    files: handler(`
    if (!${A}) return;
    return ctx.ui.confirm("Sure?", "Alpha is risky.").then((ok) => (ok ? undefined : { block: true }));`),
    rules: { alpha: "soft-block" },
    stored: ALL,
  },
  "dialog-only-with-ui": {
    files: handler(`
    if (!${A} || !ctx.hasUI) return;
    switch (await ctx.ui.select("Alpha is risky.", ["Allow once", "Deny"])) {
      case "Allow once":
        ctx.ui.notify("Going ahead.", "info");
        return;
      default:
        return { block: true, reason: "Alpha was refused." };
    }`),
    rules: { alpha: "soft-block" },
    stored: ALL,
  },
  "dialog-before-block": {
    files: handler(`
    if (${A}) {
      const agreed = ctx.hasUI && (await ctx.ui.confirm("Sure?", "Alpha is risky."));
      if (!agreed) return { block: true, reason: "Alpha was refused." };
    }
    if (${B}) return ${BLOCK_B};`),
    rules: { alpha: "soft-block", beta: "hard-block" },
    stored: ["hard-block"],
  },
  "dialog-with-own-text": {
    files: handler(`
    if (${A}) {
      if (!ctx.hasUI) return { block: true, reason: "Alpha needs a terminal." };
      const question = "Alpha is risky.";
      if (!(await ctx.ui.confirm("Sure?", question))) return { block: true, reason: "Alpha was refused." };
    }
    if (${B}) return ${BLOCK_B};`),
    rules: { alpha: "soft-block", beta: "hard-block" },
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "two-dialogs": {
    files: handler(`
    if (${A} && !(await ctx.ui.confirm("Alpha is risky.", command))) return { block: true, reason: "No." };
    if (${B}) {
      if ((await ctx.ui.select("Beta?", ["Yes", "No"])) !== "Yes") return { block: true, reason: "No." };
    }`),
    rules: { alpha: "soft-block", beta: "soft-block" },
  },
  "classified-call": {
    files: handler(
      `
    const found = classify(command);
    if (found?.kind === "deny") return { block: true, reason: \`Policy: \${found.why}\` };
    if (found?.kind === "warn") ctx.ui.notify(found.why, "warning");`,
      {
        top: `function classify(command: string) {
  if (${A}) return { kind: "deny", why: "Alpha is risky." };
  if (command.includes("gamma")) return { kind: "warn", why: "Gamma is slow." };
}`,
      },
    ),
    rules: { alpha: "hard-block", gamma: "notify" },
  },
  "pushed-hints": {
    files: handler(`
    const hints: string[] = [];
    if (${A}) hints.push("Alpha is risky.");
    for (const hint of hints) ctx.ui.notify(hint, "warning");`),
    rules: warns,
  },
  "strict-switch": {
    files: handler(`\n    if (!${A}) return;\n    if (STRICT) return ${BLOCK_A};\n    ${WARN_A};`, {
      top: "const STRICT: boolean = false;",
    }),
    rules: warns,
  },
  "warning-for-a-reason": {
    files: handler(`\n    if (!${A}) return;\n    ${WARN_A};\n    return { block: true };`),
    rules: blocks,
  },
  "registering-constructor": {
    files: ts(`
class Guard {
  constructor(pi: ExtensionAPI) {
    pi.on("tool_call", (event) => (${IN_EVENT} ? ${BLOCK_A} : undefined));
  }
}
export default (pi: ExtensionAPI) => void new Guard(pi);`),
    rules: blocks,
  },
  "user-message": {
    files: handler(`\n    if (${A}) pi.sendUserMessage("Alpha is risky.", { deliverAs: "steer" });`),
    rules: { alpha: "append-context" },
  },
  "several-handlers": {
    files: ts(`
export default function (pi: ExtensionAPI) {
  pi.on("session_start", (_event, ctx) => ctx.ui.notify("Guards loaded."));
  pi.on("tool_call", (event) => {
    if (${IN_EVENT}) return ${BLOCK_A};
  });
  pi.on("tool_call", (event) => { if (JSON.stringify(event.input).includes("beta")) return ${BLOCK_B} });
}`),
    rules: both,
  },
  "wrapped-handlers": {
    files: ts(
      `
type Handler = (event: ToolCallEvent, ctx: ExtensionContext) => ToolCallEventResult | void | Promise<ToolCallEventResult | void>;
const safely = (inner: Handler): Handler => async (event, ctx) => {
  try {
    return await inner(event, ctx);
  } catch {}
};

export default function (pi: ExtensionAPI) {
  pi.on("tool_call", safely(() => {}));
  pi.on("tool_call", safely(async (event, ctx) => {
    if (${IN_EVENT}) ${WARN_A};
  }));
}`,
      "ExtensionContext, ToolCallEvent, ToolCallEventResult",
    ),
    rules: warns,
  },
  "registering-helper": {
    files: ts(`
function forbid(pi: ExtensionAPI, word: string, reason: string) {
  pi.on("tool_call", (event) => {
    if (JSON.stringify(event.input).includes(word)) return { block: true, reason };
  });
}

export default function (pi: ExtensionAPI) {
  forbid(pi, "alpha", "Alpha is risky.");
  forbid(pi, "beta", "Beta is final.");
}`),
    rules: both,
    stored: ALL,
  },
  "class-method": {
    files: handler("\n    return new Policy().check(command);", {
      top: `class Policy {\n  #why = "Alpha is risky.";\n  check(command: string) {\n    if (${A}) return { block: true, reason: this.#why };\n  }\n}`,
    }),
    rules: blocks,
    stored: ALL,
  },
  "imported-handler": {
    files: {
      ...ts(
        'import { guard } from "./guard.js";\nexport default (pi: ExtensionAPI) => pi.on("tool_call", guard);',
      ),
      "guard.ts": `export const guard = (event: { input: object }) => (${IN_EVENT} ? ${BLOCK_A} : undefined);\n`,
    },
    rules: blocks,
    stored: ALL,
  },
  "switch-on-true": {
    files: handler(`
    switch (true) {
      case ${A}:
        return ${BLOCK_A};
      case ${B}:
        return ${BLOCK_B};
    }`),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "exit-before-block": {
    files: handler(`
    if (${A}) {
      if (!command.includes("--dry-run")) return ${BLOCK_A};
      return;
    }
    if (${B}) return ${BLOCK_B};`),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "returned-choice-before-block": {
    files: handler(`
    if (${A}) return command.includes("--dry-run") ? undefined : ${BLOCK_A};
    if (${B}) return ${BLOCK_B};`),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "thrown-without-new": {
    files: handler(`\n    if (${A}) throw Error("Alpha is risky.");\n    if (${B}) throw "Beta is final.";`),
    rules: both,
  },
  "picked-by-a-helper": {
    files: handler(
      `
    switch (kindOf(command)) {
      case "wipe":
        return ${BLOCK_A};
      case "push":
        return ${BLOCK_B};
    }`,
      { top: `const kindOf = (command: string) => (${A} ? "wipe" : ${B} ? "push" : "fine");` },
    ),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "exit-for-a-tool": {
    files: handler(
      `
    if (isShell(event)) {
      if (${A}) return ${BLOCK_A};
      return;
    }
    if ("never" in event.input) return { block: true, reason: "Delta is odd." };`,
      { top: 'const isShell = (event: { toolName: string }) => event.toolName === "bash";' },
    ),
    rules: { alpha: "hard-block", delta: "hard-block" },
  },
  "word-by-word": {
    files: handler(
      `
    for (const word of command.split(" ")) {
      if (word === "alpha") return REFUSAL;
      if (word === "beta") return ${BLOCK_B};
    }`,
      { top: `const REFUSAL = ${BLOCK_A};` },
    ),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "catch-all-block": {
    files: handler(`
    if (!/alpha|beta/.test(command)) return;
    if (${A}) return ${BLOCK_A};
    return ${BLOCK_B};`),
    rules: both,
    stored: ALL,
    alsoMoves: ["beta"],
  },
  "ui-in-a-variable": {
    files: handler(`\n    const shouldWarn = ctx.hasUI && ${A};\n    if (shouldWarn) ${WARN_A};`),
    rules: warns,
    stored: RAISED,
  },
  "ui-in-a-test": {
    files: handler(`\n    if (applies(command, ctx)) ${WARN_A};`, {
      types: "ExtensionContext",
      top: `function applies(command: string, ctx: ExtensionContext) {\n  if (!ctx.hasUI) return false;\n  return ${A};\n}`,
    }),
    rules: warns,
    stored: RAISED,
  },
  "once-through-a-setter": {
    files: handler(`\n    if (!${A} || seen.has(command)) return;\n    note(command);\n    ${WARN_A};`, {
      top: "const seen = new Set<string>();\nconst note = (key: string) => seen.add(key);",
    }),
    rules: warns,
  },
  "once-in-looked-up-state": {
    files: handler(
      `
    const state = states[0];
    if (!${A} || state.warned) return;
    state.warned = true;
    ${WARN_A};`,
      { top: "const states = [{ warned: false }];" },
    ),
    rules: warns,
  },
  "once-by-phase": {
    files: handler(`\n    if (phase === "told" || !${A}) return;\n    ${WARN_A};\n    phase = "told";`, {
      state: '\n  let phase: "fresh" | "told" = "fresh";',
    }),
    rules: warns,
    stored: ["soft-block", "hard-block"],
  },
  "overruled-by-finally": {
    files: handler(
      `\n    try {\n      if (${A}) ${WARN_A};\n    } finally {\n      return undefined;\n    }`,
    ),
    rules: warns,
    stored: ALL,
  },
  "result-used-at-times": {
    files: handler(`
    const look = () => {
      if (${A}) ${WARN_A};
    };
    const result = look();
    if (process.env.ENFORCE) return result;`),
    rules: warns,
    stored: ALL,
  },
  "rows-with-an-enum": {
    files: handler(
      `
    for (const row of ROWS) {
      if (!command.includes(row.word)) continue;
      if (row.action === Action.Deny) return { block: true, reason: row.say };
      ctx.ui.notify(row.say);
    }`,
      {
        top: `enum Action { Warn, Deny }
const ROWS = [
  { word: "alpha", action: Action.Deny, say: "Alpha is risky." },
  { word: "gamma", action: Action.Warn, say: "Gamma is slow." },
];`,
      },
    ),
    rules: { alpha: "hard-block", gamma: "notify" },
  },
  "entries-of-a-map": {
    files: handler(
      "\n    for (const [word, why] of WHY.entries()) if (command.includes(word)) return { block: true, reason: why };",
      { top: 'const WHY = new Map([["alpha", "Alpha is risky."]]);' },
    ),
    rules: blocks,
  },
  "on-through-call": {
    files: ts(`
export default function (pi: ExtensionAPI) {
  const on = pi.on as (name: string, handler: (event: any) => unknown) => void;
  on.call(pi, "tool_call", (event: any) => (${IN_EVENT} ? ${BLOCK_A} : undefined));
}`),
    rules: blocks,
    stored: ["notify", "append-context", "soft-block"],
  },
  "table-of-handlers": {
    files: ts(`
const policy = { why: "Alpha is risky.", refuse() { return { block: true, reason: this.why }; } };
const handlers = {
  turn_end() {},
  tool_call: (event: any) => (${IN_EVENT} ? policy.refuse() : undefined),
};
export default function (pi: any) {
  for (const [name, handler] of Object.entries(handlers)) pi.on(name, handler);
}`),
    rules: blocks,
    stored: ALL,
  },
  "pi-in-a-field": {
    files: ts(`
class Coach {
  constructor(private api: ExtensionAPI) {}
  start() {
    this.api.on("tool_call", (event) => {
      if (${IN_EVENT})
        this.api.sendMessage({ customType: "coach", content: "Alpha is risky.", display: false }, { triggerTurn: false });
    });
  }
}
export default (pi: ExtensionAPI) => new Coach(pi).start();`),
    rules: { alpha: "append-context" },
    stored: ALL,
  },
  "spread-arguments": {
    files: ts(`
const quietly = (inner: (...args: any[]) => void) => (...args: any[]) => void inner(...args);
export default (pi: ExtensionAPI) =>
  pi.on("tool_call", quietly((event, ctx) => {
    if (${IN_EVENT}) ${WARN_A};
  }));`),
    rules: warns,
    stored: ALL,
  },
  "imported-on-demand": {
    files: {
      ...ts('export default async (pi: ExtensionAPI) => (await import("./guard.ts")).register(pi);'),
      "guard.ts": `export const register = (pi: any) => pi.on("tool_call", (event: any) => (${IN_EVENT} ? ${BLOCK_A} : undefined));\n`,
    },
    rules: blocks,
    stored: ALL,
  },
  "common-js": {
    files: {
      "index.js": `'use strict'
module.exports = function (pi) {
\tpi.on('tool_call', function (event, ctx) {
\t\tconst command = String(event.input.command)
\t\tif (command.includes('alpha')) ctx.ui.notify('Alpha is risky.', 'info')
\t\t;[command].forEach(String)
\t\tif (command.includes('beta')) return { block: true, reason: 'Beta is final.' }
\t\t;(command || '').trim()
\t})
}
`,
    },
    rules: { alpha: "notify", beta: "hard-block" },
  },
  "one-line": {
    files: {
      "index.js": `export default p=>{p.on("tool_call",e=>{if(JSON.stringify(e.input).includes("alpha"))return{block:true,reason:"Alpha is risky."}})}`,
    },
    rules: blocks,
  },
};
