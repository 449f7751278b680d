/** Git's subcommands. */
import { move } from "../copying.ts";
import * as git from "../git.ts";
import * as launch from "../launching.ts";
import { gitApply } from "../patching.ts";
import type { Program } from "../program.ts";
import { GREP_OPTIONS } from "./files.ts";

export function gitCommands(): Program {
  const diff =
    "p|u|patch s|no-patch U|unified? S= G= L= n|max-count= output> grep= author= format|pretty? stat cached|staged";
  const stash: Program = { options: "m|message= u|include-untracked a|all", does: git.stash };
  return {
    options: "C@ c= git-dir= work-tree@ namespace= exec-path?",
    opaque: true,
    does: git.expandAlias,
    subcommands: {
      status: { options: "s|short|porcelain v|verbose", does: git.status },
      config: { options: "f|file= get|get-all|get-regexp", does: git.configure },
      "add|stage": { options: "f|force A|all u|update n|dry-run v|verbose p|patch", each: 0 },
      "fetch remote init describe shortlog reflog rev-list ls-remote merge-base show-ref symbolic-ref update-ref update-index for-each-ref check-ignore count-objects fsck gc prune notes help version":
        { options: "f|force all v|verbose p|prune" },
      "pull merge cherry-pick revert": {
        options: "m|message= n|no-commit f|force r|rebase X= s=",
        opaque: true,
        does: git.merge,
      },
      "worktree sparse-checkout filter-repo lfs": { options: "f|force", opaque: true },
      "filter-branch": {
        options: "f|force filter|tree-filter|index-filter|msg-filter|env-filter=",
        opaque: true,
        does: launch.scriptsIn("filter"),
      },
      rebase: { options: "x|exec= i|interactive X= s= onto=", opaque: true, does: launch.scriptsIn("exec") },
      submodule: { opaque: true, subcommands: { foreach: { wraps: 0, does: launch.throughShell } } },
      bisect: { opaque: true, subcommands: { run: { wraps: 0 } } },
      "merge-file": { options: "L= p|stdout", operands: "write read", with: { p: "read" } },
      commit: {
        options:
          "m|message= F|file< a|all n|no-verify amend S|gpg-sign? u|untracked-files? C= c= author= date= fixup=",
      },
      push: {
        options:
          "f|force force-with-lease? force-if-includes u|set-upstream d|delete n|dry-run o|push-option= repo= q|quiet v|verbose",
        each: 1,
        nameIn: (refspec) => refspec.replace(/^\+?(.*:)?(refs\/heads\/)?/s, ""),
      },
      branch: { options: "d|delete f|force move|m D:d,f M:move,f a|all r|remotes", each: 0 },
      tag: { options: "m|message= F|file< d|delete f|force a|annotate", each: 0 },
      checkout: { options: "b= B= orphan= f|force", does: git.checkout },
      switch: { options: "c|create= C|force-create= f|force|discard-changes", does: git.switchBranch },
      restore: { options: "s|source= S|staged W|worktree", each: 0, does: git.restore },
      reset: { options: "hard", does: git.reset },
      clean: { options: "f|force n|dry-run e|exclude=", each: 0, dryRun: "n", does: git.clean },
      rm: { options: "f|force n|dry-run", each: 0, dryRun: "n cached", does: git.remove },
      mv: { options: "f|force n|dry-run", dryRun: "n", does: move },
      stash: {
        ...stash,
        subcommands: {
          "push save": stash,
          "pop apply branch": { opaque: true, does: git.leaveChanges },
          show: { options: "p|patch", does: git.showStash },
          "list drop clear create store": {},
        },
      },
      "apply am": { options: "p= directory= exclude= include=", operands: "read", does: gitApply },
      clone: { options: "b|branch= depth= o|origin= c|config= filter=", does: git.clone },
      diff: { options: diff, does: git.diff },
      "log|whatchanged": { options: diff, does: git.log },
      show: { options: diff, does: git.show },
      "cat-file": { does: git.catFile },
      "blame annotate hash-object": { options: "L=", operands: "read" },
      grep: {
        options: GREP_OPTIONS,
        does: git.gitGrep,
      },
      archive: { options: "o|output> format= prefix=", does: git.archive },
      "ls-files": { options: "m|modified o|others c|cached x|exclude=", does: git.lsFiles },
      "ls-tree": { does: git.lsTree },
      "rev-parse": { does: git.revParse },
    },
  };
}
