import type { Draft } from "./drafts.ts";

/** One for each kind of rule and automation. A rule names no level, so it starts at `notify` like any new one. */
export const PRESETS: readonly Draft[] = [
  {
    name: "generated-folder",
    title: "Keep edits out of generated folders",
    section: "rules",
    spec: {
      when: { writes: ["dist/**", "build/**"] },
      message: "This folder is generated. Change the source and build again.",
    },
  },
  {
    name: "secrets",
    title: "Keep secrets out of the model's context",
    section: "rules",
    spec: {
      when: {
        reads: ["secrets/**", "**/.env", "**/.env.*", "!**/.env.{example,sample,template}", "**/*.pem"],
      },
      message: "This file holds secrets. Ask for what you need and do not read it.",
    },
  },
  {
    name: "force-push",
    title: "Catch a force push",
    section: "rules",
    spec: {
      when: { runs: ["git push --force", "git push +*"] },
      message: "A force push rewrites history that others have. Push a new commit.",
    },
  },
  {
    name: "recursive-delete",
    title: "Catch a recursive delete",
    section: "rules",
    spec: {
      when: { runs: "rm -r" },
      message: "A recursive delete cannot be undone. Name the files to remove.",
    },
  },
  {
    name: "database-file",
    title: "Protect SQLite databases",
    section: "rules",
    spec: {
      when: [{ writes: "**/*.{db,sqlite,sqlite3}" }, { runs: "sqlite3", contains: "drop table" }],
      message: "This may be the only copy of the data. Write a migration.",
    },
  },
  {
    name: "parser-guard",
    title: "Flag changes to a fragile module",
    section: "rules",
    spec: {
      when: { writes: "src/parser/**" },
      message: "A parser change comes with a fixture and a test.",
    },
  },
  {
    name: "needs-test",
    title: "Notice a finish with changed source and no changed test",
    section: "rules",
    spec: {
      when: { finishes: true, wrote: "src/**" },
      unless: { wrote: ["test/**", "tests/**", "**/*.{test,spec}.*"] },
      message: "The source changed and no test did.",
    },
  },
  {
    name: "needs-checks",
    title: "Notice a finish without a run of the run_checks tool",
    section: "rules",
    spec: {
      when: { finishes: true, wrote: "**" },
      unless: { used: "run_checks" },
      message: "Call run_checks before you finish.",
    },
  },
  {
    name: "tested-commit",
    title: "Run the tests before a commit that touches the source",
    section: "rules",
    spec: {
      when: { runs: "git commit", uncommitted: "src/**" },
      unless: { passes: "npm test" },
      message: "The tests must pass before this is committed.",
    },
  },
  {
    name: "format",
    title: "Format each file that the agent writes, with the project's Prettier",
    section: "automations",
    spec: {
      after: { writes: "**/*.{ts,tsx,js,jsx,json,css,md}" },
      run: ["npx", "--no-install", "prettier", "--write"],
    },
  },
  {
    name: "trim-logs",
    title: "Keep only the head and tail of a long tool result",
    section: "automations",
    spec: { truncate: 16000 },
  },
  {
    name: "scrub-keys",
    title: "Remove API keys from what you type",
    section: "automations",
    spec: { redact: ["\\bsk-[A-Za-z0-9_-]{20,}", "\\bgh[pousr]_[A-Za-z0-9]{36,}", "\\bAKIA[A-Z0-9]{16}"] },
  },
  {
    name: "use-checks",
    title: "Tell the model a convention while a tool is active",
    section: "automations",
    spec: { tell: "Call run_checks before you report.", whileActive: "run_checks" },
  },
];
