/** What each program does. To teach Hooklens a program, add an entry here; `program.ts` explains the fields. */
import { compressor, sevenZip, tar, unzip, zip } from "./archives.ts";
import * as builtin from "./builtins.ts";
import { curl, psql, sqlite, wget } from "./clients.ts";
import { copy, dd, install, link, makeFolders, move, rename, synchronise } from "./copying.ts";
import { applyPatch, awk, editor, formatter, gitApply, patch, sed } from "./editing.ts";
import { fd, find } from "./find.ts";
import * as git from "./git.ts";
import { lookUpName } from "./invocation.ts";
import * as launch from "./launching.ts";
import * as print from "./printing.ts";
import { programName, type Program, type Programs } from "./program.ts";
import { grep, ripgrep } from "./search.ts";

const UNLISTED: Program = { operands: "any", opaque: true };
const NAMED_WRAPPER: Program = { wraps: 0, does: launch.namedWrapper };

let table: Programs | undefined;

/** The table is built at the first shell command, and not while Pi starts. */
export function programNamed(name: string, wrappers: readonly string[]): Program {
  table ??= {
    ...shell(),
    ...launchers(),
    ...files(),
    ...text(),
    ...archives(),
    ...formatters(),
    ...tools(),
    git: gitCommands(),
  };
  const program = lookUpName(table, name)?.entry;
  const isNamed =
    program?.wraps === undefined &&
    wrappers.some((wrapper) => programName(wrapper.trim().split(" ")[0] ?? "") === name);
  return isNamed ? NAMED_WRAPPER : (program ?? UNLISTED);
}

function shell(): Programs {
  return {
    cd: { does: builtin.changeFolder },
    pushd: { does: builtin.pushFolder },
    popd: { does: builtin.popFolder },
    "export declare typeset local readonly": { does: builtin.declare },
    unset: { does: builtin.unset },
    set: { options: "o=", does: builtin.setArguments },
    shift: { does: builtin.shift },
    read: { options: "a= d= n= N= p= t= u=", does: builtin.readLine },
    "mapfile readarray": { options: "d= n= O= s= u=", does: builtin.readLines },
    eval: { optionsFirst: true, does: builtin.evaluate },
    trap: { does: builtin.trap },
    "source .": { optionsFirst: true, does: launch.source },
    echo: { optionsFirst: true, does: print.echo },
    printf: { options: "v=", optionsFirst: true, does: print.printf },
    pwd: { does: print.workingFolder },
    which: { does: print.programPath },
    "true false : test [ exit return break continue wait sleep alias unalias type hash shopt umask ulimit let getopts jobs disown history clear":
      {},
    "date seq expr bc yes uname hostname whoami id groups printenv nproc uptime free ps pgrep top lsof ss netstat man help whereis tput sync":
      {},
    "kill pkill killall": { options: "9|KILL|SIGKILL s|signal=", oneDash: true },
  };
}

function launchers(): Programs {
  const fromPackage: Program = {
    options: "p|package= c|call= from= with= python= w|workspace= filter=",
    wraps: 0,
    does: launch.fromPackage,
  };
  const install: Program = { options: "g|global D|save-dev f|force", opaque: true };
  const packageManager: Program = {
    options: "C|prefix|cwd|dir@ w|workspace= F|filter= g|global f|force",
    opaque: true,
    subcommands: {
      "exec x dlx": fromPackage,
      "install i add": install,
      "uninstall remove rm un": install,
      "update up upgrade": install,
      "run run-script": { opaque: true },
      "test t": { opaque: true },
      publish: { options: "tag= access= otp=", opaque: true },
      "view info show": {},
    },
  };
  const inContainer: Program = {
    options:
      "e|env= env-file< u|user= w|workdir= v|volume= p|publish= name= network= entrypoint= platform= mount= c|container= n|namespace=",
    wraps: 1,
    does: launch.elsewhere,
  };
  const compose: Program = {
    options: "f|file< env-file< p|project-name= profile=",
    opaque: true,
    subcommands: { exec: inContainer, run: inContainer, down: { options: "v|volumes" } },
  };
  return {
    "sudo doas": {
      options: "u|user= g|group= h|host= p|prompt= C= D|chdir@ r= t= T= U=",
      wraps: 0,
      dryRun: "l",
      does: launch.withVariables,
    },
    "env cross-env": { options: "u|unset= C|chdir@ S|split-string=", wraps: 0, does: launch.withVariables },
    command: { wraps: 0, does: launch.commandBuiltin },
    "builtin nohup setsid busybox unbuffer chronic caffeinate noglob winpty fakeroot corepack": { wraps: 0 },
    exec: { options: "a=", wraps: 0 },
    time: { options: "f|format= o|output>", wraps: 0 },
    "nice ionice stdbuf": { options: "n|adjustment= c|class= i= o= e=", wraps: 0 },
    "strace ltrace xvfb-run": { options: "o> e= p= s=", wraps: 0 },
    "timeout gtimeout": { options: "s|signal= k|kill-after=", wraps: 1 },
    "taskset chrt chroot": { wraps: 1 },
    flock: { options: "w|timeout= E= c|command=", wraps: 1, does: launch.flock },
    watch: { options: "n|interval=", wraps: 0, does: launch.throughShell },
    "su script": { options: "c|command= s|shell=", wraps: 9, does: launch.throughShell },
    "dotenv env-cmd": { options: "e|f|file< v= c=", wraps: 0 },
    "xargs parallel": {
      options: "I|J= i|replace? n|max-args= L= P|j|max-procs|jobs= s= E= d|delimiter= a|arg-file< 0|null",
      wraps: 0,
      does: launch.xargs,
    },
    "sh bash zsh dash ksh ash fish": {
      options: "o= O= rcfile<",
      optionsFirst: true,
      dryRun: "n",
      does: launch.shell,
    },
    "powershell pwsh cmd": { oneDash: true, does: launch.powerShell },
    python: { options: "c|e= m= W= X=", optionsFirst: true, does: launch.interpreter("python") },
    "node tsx ts-node": {
      options: "e|eval= p|print r|require= import= loader= input-type= env-file|env-file-if-exists< c|check",
      optionsFirst: true,
      does: launch.interpreter("javascript"),
    },
    "perl ruby": {
      options: "e|E= i? I= M|m= r= F? x? C?",
      optionsFirst: true,
      does: launch.interpreter("script"),
    },
    php: { options: "r|e= d=", optionsFirst: true, does: launch.interpreter("script") },
    "npx pnpx bunx uvx": fromPackage,
    npm: packageManager,
    // These also run a package's program by its bare name.
    "pnpm yarn": { ...packageManager, wraps: 0 },
    bun: { ...packageManager, options: "e|eval= cwd@", does: launch.interpreter("javascript") },
    "uv poetry pipenv pipx pdm hatch bundle conda": {
      opaque: true,
      subcommands: { "run exec": fromPackage, pip: { opaque: true } },
    },
    ssh: { options: "i= p= l= o= F= J= L= R= D= E= b= c= e= m= S= W=", wraps: 1, does: launch.elsewhere },
    "docker podman": {
      options: "f|force a|all v|volumes H|host= context= env-file<",
      opaque: true,
      subcommands: { exec: inContainer, run: inContainer, compose },
    },
    "docker-compose": compose,
    kubectl: {
      options:
        "n|namespace= f|filename< from-file|from-env-file< context= o|output= l|selector= A|all-namespaces",
      opaque: true,
      subcommands: { exec: inContainer },
    },
  };
}

function files(): Programs {
  const target = "t|target-directory= T|no-target-directory S|suffix= f|force v|verbose i|interactive";
  return {
    rm: {
      options: "r|R|recursive f|force d|dir v|verbose i|interactive",
      operands: "remove",
      with: { d: "change" },
      recursive: "r",
    },
    "rimraf trash trash-put del-cli": { operands: "remove", recursive: true },
    unlink: { operands: "remove" },
    rmdir: { operands: "change" },
    mkdir: { options: "m|mode= p|parents", does: makeFolders },
    touch: { options: "d|date= t= r|reference=", operands: "change" },
    "truncate fallocate": { options: "s|size= r|reference= l|length= o=", operands: "write" },
    shred: { options: "n|iterations= s|size=", operands: "write" },
    "mkfifo dos2unix unix2dos strip": { operands: "write" },
    // A mode such as -x reads as an option, and leaves only files as operands.
    "chmod chown chgrp": {
      options: "R|recursive f|silent v|verbose reference=",
      operands: "- change",
      with: { "reference r w x": "change" },
      recursive: "R",
    },
    cp: { options: `${target} r|R|recursive a|archive`, does: copy },
    install: { options: `${target} m|mode= o|owner= g|group= d|directory`, does: install },
    mv: { options: target, does: move },
    ln: { options: `${target.replace("T|", "T|n|no-dereference|")} s|symbolic r|relative`, does: link },
    rename: { options: "n|no-act|dry-run", dryRun: "n", does: rename },
    rsync: {
      options:
        "r|recursive a|archive n|dry-run e|rsh= f|filter= exclude= include= exclude-from< files-from< chmod= chown= delete|del|delete-after|delete-before|delete-during|delete-excluded",
      dryRun: "n list-only",
      does: synchronise,
    },
    scp: { options: "i= P= o= F= J= l= c=", does: synchronise },
    dd: { does: dd },
    "tee sponge": { options: "a|append", does: print.tee },
    mktemp: { options: "p|tmpdir= d|directory suffix=", does: print.temporaryName },
    find: { oneDash: true, does: find },
    fd: {
      options:
        "e|extension= t|type= E|exclude= d|max-depth= g|glob F|fixed-strings H|hidden I|no-ignore u|unrestricted",
      does: fd,
    },
    ls: { options: "a|all A|almost-all d|directory R|recursive I|ignore=", does: print.listNames },
    basename: { does: print.baseName },
    dirname: { does: print.folderName },
    "realpath readlink": { does: print.realName },
    "stat file du df tree eza exa lsattr getfacl namei": {},
  };
}

function text(): Programs {
  const yq: Program = { options: "i|inplace|in-place o= p= I=", operands: "- read", with: { i: "- write" } };
  const search =
    "e|regexp= f|file< A|after-context= B|before-context= C|context= m|max-count= i|ignore-case v|invert-match F|fixed-strings w|word-regexp x|line-regexp o|only-matching c|count q|quiet n|line-number l|files-with-matches";
  return {
    "cat tac less more bat batcat": { operands: "read", does: print.passOn },
    "head tail": { options: "n|lines= c|bytes=", operands: "read", does: print.passOn },
    "sort shuf": {
      options: "o|output> k|key= t|field-separator= T= S=",
      operands: "read",
      does: print.passOn,
    },
    uniq: { options: "f= s= w=", operands: "read write", does: print.passOn },
    tr: { does: print.translate },
    "wc nl rev od hexdump strings fold fmt expand unexpand column pr cmp comm cksum sum md5 md5sum sha1sum sha256sum sha512sum shasum b2sum zcat bzcat xzcat zless json.tool":
      { operands: "read" },
    "cut paste join": { options: "d|delimiter= f|fields= c|characters= b|bytes= t=", operands: "read" },
    "base64 base32 iconv pandoc": { options: "i|input< o|output> w|wrap= f= t=", operands: "read" },
    xxd: { options: "c= g= l= s= o=", oneDash: true, operands: "read write" },
    "split csplit": { options: "l= b= n= a= C=", operands: "read write" },
    "diff sdiff colordiff": {
      options: "r|recursive U= x|exclude= I= L|label=",
      operands: "read",
      recursive: "r",
    },
    jq: {
      options: "f|from-file< arg|argjson== slurpfile|rawfile=< indent= n|null-input",
      operands: "- read",
      with: { "args jsonargs": "-", f: "read" },
    },
    yq: { ...yq, subcommands: { "eval e eval-all ea": yq } },
    "grep egrep fgrep zgrep": {
      options: `${search} r|R|recursive|dereference-recursive d|directories= include= exclude= exclude-dir= L|files-without-match E|extended-regexp P|perl-regexp`,
      does: grep,
    },
    "rg ag ack": {
      options: `${search} g|glob|iglob= t|type= T|type-not= r|replace= d|max-depth= j|threads= M|max-columns= color= sort= ignore-dir= .|hidden no-ignore|no-ignore-vcs u|unrestricted S|smart-case files`,
      does: ripgrep,
    },
    sed: { options: "e|expression= f|file< i|in-place? n|quiet|silent E|r|regexp-extended l=", does: sed },
    "awk mawk nawk": { options: "f|file< e|source= F|field-separator= v|assign= i|include=", does: awk },
    sd: { options: "p|preview f|flags=", operands: "- - write", with: { p: "- - read" } },
    "ed ex vi vim nvim nano emacs view": { options: "c|cmd= u= p=", does: editor },
    patch: {
      options: "p|strip= i|input= o|output> d|directory@ r= F= z= B=",
      dryRun: "dry-run check",
      does: patch,
    },
    apply_patch: { does: applyPatch },
  };
}

function archives(): Programs {
  const options =
    "c|stdout|to-stdout d|decompress|uncompress k|keep t|test l|list r|recursive S|suffix= T|threads= o>";
  return {
    "tar bsdtar": {
      options:
        "c|create x|extract|get t|list r|append u|update f|file= C|directory= T|files-from< X|exclude-from< I= O|to-stdout exclude= strip-components= transform=",
      does: tar,
    },
    zip: { options: "r|recurse-paths m|move d|delete P|password=", does: zip },
    unzip: { options: "d= x= P=", does: unzip },
    "7z 7za 7zz": { options: "o? p? x? t? m?", does: sevenZip },
    "gzip gunzip pigz": { options, does: compressor(".gz") },
    "bzip2 bunzip2": { options, does: compressor(".bz2") },
    "xz unxz": { options, does: compressor(".xz") },
    "zstd unzstd": { options, does: compressor(".zst", true) },
  };
}

function formatters(): Programs {
  const scripts = "js jsx mjs cjs ts tsx mts cts vue svelte";
  const web = `${scripts} json jsonc css scss less html md mdx yaml yml graphql`;
  const config =
    "config< c< ignore-path< ext= parser= plugin= rule= format= log-level= max-warnings= l|line-length= select= ignore= exclude=";
  const python: Program = {
    options: config,
    does: formatter({ takes: "py pyi", checks: "check check-only diff" }),
  };
  const pythonFix: Program = {
    options: `${config} i|in-place`,
    does: formatter({ takes: "py pyi", writes: "fix i" }),
  };
  const biome: Program = { does: formatter({ takes: web, writes: "write fix apply apply-unsafe" }) };
  const rust: Program = { options: "edition= p|package=", does: formatter({ takes: "rs", checks: "check" }) };
  const go = formatter({ takes: "go", writes: "w" });
  return {
    prettier: {
      options:
        "w|write c|check l|list-different config< ignore-path< parser= plugin= log-level= stdin-filepath= print-width= tab-width=",
      does: formatter({ takes: web, writes: "w", ignoreFile: ".prettierignore" }),
    },
    "eslint oxlint": {
      options: `${config} f= o|output-file>`,
      does: formatter({ takes: scripts, writes: "fix", ignoreFile: ".eslintignore" }),
    },
    stylelint: { options: config, does: formatter({ takes: "css scss less", writes: "fix" }) },
    biome: { opaque: true, subcommands: { format: biome, check: biome, lint: biome } },
    "black isort": python,
    "autopep8 yapf autoflake": pythonFix,
    ruff: { opaque: true, subcommands: { format: python, check: pythonFix } },
    "gofmt goimports gofumpt": { oneDash: true, does: go },
    go: { oneDash: true, opaque: true, subcommands: { fmt: { does: formatter({ takes: "go" }) } } },
    rustfmt: rust,
    cargo: { opaque: true, subcommands: { fmt: rust } },
    "clang-format": { oneDash: true, does: formatter({ takes: "c h cc cpp hpp", writes: "i" }) },
    shfmt: { options: "i= w|write", does: formatter({ takes: "sh", writes: "w" }) },
    rubocop: { options: "a|A|autocorrect|autocorrect-all", does: formatter({ takes: "rb", writes: "a" }) },
  };
}

function tools(): Programs {
  return {
    curl: {
      options:
        "o|output= O|remote-name output-dir= d|data|data-binary|data-urlencode|data-ascii|json= data-raw= F|form= H|header= X|request= T|upload-file< K|config< D|dump-header> c|cookie-jar> E|cert|key|cacert< u|user= A|user-agent= b|cookie= e= m|max-time= w|write-out= x|proxy= k|insecure L|location",
      does: curl,
    },
    wget: {
      options:
        "O|output-document> o|output-file> P|directory-prefix= i|input-file|post-file|body-file< header= post-data= U= T= t=",
      dryRun: "spider",
      does: wget,
    },
    openssl: { options: "in|key|inkey|signkey|CAfile|CAkey< out|keyout>", oneDash: true, operands: "any" },
    gpg: { options: "o|output> r|recipient=", operands: "any" },
    "ssh-keygen": { options: "f= t= b= C= N=", opaque: true },
    "sqlite3 sqlite": {
      options: "cmd= init< separator= newline= nullvalue=",
      oneDash: true,
      operands: "read -",
      does: sqlite,
    },
    psql: { options: "c|command= f|file< o|output> d|dbname= h|host= p|port= U|username=", does: psql },
    "mysql mariadb": { options: "e|execute= u|user= h|host= P|port= D|database= p|password?" },
    "terraform tofu": { options: "chdir@ var-file<", oneDash: true, opaque: true },
    pip: { options: "r|requirement< U|upgrade e|editable=", opaque: true },
    "make just": { options: "C|directory@ f|file< n|dry-run", opaque: true },
    gh: { options: "R|repo= t|title= b|body= F|body-file< f|env-file=", opaque: true },
    hooklens: {
      subcommands: { level: {}, remove: {}, init: {}, list: {}, check: {}, backtest: {}, doctor: {} },
    },
  };
}

function gitCommands(): Program {
  const diff =
    "p|u|patch s|no-patch U|unified? S= G= L= n|max-count= output> grep= author= format|pretty? stat";
  const stash: Program = { options: "m|message= u|include-untracked a|all", does: git.stash };
  const inert =
    "status add fetch remote config init describe shortlog reflog rev-list ls-tree ls-remote merge-base show-ref symbolic-ref update-ref update-index for-each-ref check-ignore count-objects fsck gc prune notes help version";
  const changing =
    "pull merge rebase cherry-pick revert bisect submodule worktree sparse-checkout filter-branch filter-repo lfs";
  const each = (names: string, program: Program): Programs =>
    Object.fromEntries(names.split(" ").map((name) => [name, program]));
  return {
    options: "C@ c= git-dir= work-tree@ namespace= exec-path?",
    opaque: true,
    subcommands: {
      ...each(inert, { options: "f|force A|all v|verbose p|prune" }),
      ...each(changing, { options: "m|message= i|interactive f|force r|rebase X= s= onto=", opaque: true }),
      commit: {
        options: "m|message= F|file< a|all n|no-verify amend S|gpg-sign? C= c= author= date= fixup=",
      },
      push: {
        options:
          "f|force force-with-lease? force-if-includes u|set-upstream d|delete n|dry-run o|push-option= repo= q|quiet v|verbose",
      },
      branch: { options: "d|delete f|force move|m D:d,f M:move,f a|all r|remotes" },
      tag: { options: "m|message= F|file< d|delete f|force a|annotate" },
      checkout: { options: "b= B= orphan= f|force", does: git.checkout },
      switch: { options: "c|create= C|force-create= f|force|discard-changes", does: git.switchBranch },
      restore: { options: "s|source= S|staged W|worktree", does: git.restore },
      reset: { options: "hard", does: git.reset },
      clean: { options: "f|force n|dry-run e|exclude=", dryRun: "n", does: git.clean },
      rm: { options: "f|force n|dry-run", dryRun: "n cached", does: git.remove },
      mv: { options: "f|force n|dry-run", dryRun: "n", does: move },
      stash: {
        ...stash,
        subcommands: {
          push: stash,
          save: stash,
          ...each("pop apply branch", { opaque: true }),
          ...each("list show drop clear create store", {}),
        },
      },
      ...each("apply am", { options: "p= directory= exclude= include=", operands: "read", does: gitApply }),
      clone: { options: "b|branch= depth= o|origin= c|config= filter=", does: git.clone },
      diff: { options: diff, does: git.diff },
      "log whatchanged": { options: diff, does: git.log },
      show: { options: diff, does: git.show },
      "cat-file": { does: git.show },
      ...each("blame annotate hash-object", { options: "L=", operands: "read" }),
      grep: {
        options: text()["grep egrep fgrep zgrep"]?.options?.replace("l|files", "l|name-only|files"),
        does: git.gitGrep,
      },
      archive: { options: "o|output> format= prefix=", does: git.archive },
      "ls-files": { options: "m|modified o|others c|cached x|exclude=", does: git.lsFiles },
      "rev-parse": { does: git.revParse },
    },
  };
}
