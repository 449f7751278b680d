/** The shell's own commands, and the programs that start others. */
import * as builtin from "../builtins.ts";
import { SHELLS } from "../drafts.ts";
import { formatter } from "../formatting.ts";
import * as launch from "../launching.ts";
import * as print from "../printing.ts";
import * as script from "../scripts.ts";
import { guessAfterScript } from "../unlisted.ts";
import type { Program, Programs } from "../program.ts";

export function shell(): Programs {
  return {
    cd: { does: builtin.changeFolder },
    pushd: { does: builtin.pushFolder },
    popd: { does: builtin.popFolder },
    "export declare typeset local readonly": { does: builtin.declare },
    alias: { does: builtin.alias },
    unset: { does: builtin.unset },
    set: { options: "o=", does: builtin.setArguments },
    shift: { does: builtin.shift },
    read: { options: "a= d= n= N= p= t= u=", does: builtin.readLine },
    "mapfile readarray": { options: "d= n= O= s= u=", does: builtin.readLines },
    eval: { optionsFirst: true, does: builtin.evaluate },
    trap: { does: builtin.trap },
    "source .": { optionsFirst: true, does: script.source },
    echo: { optionsFirst: true, does: print.echo },
    printf: { options: "v=", optionsFirst: true, does: print.printf },
    pwd: { does: print.workingFolder },
    which: { does: print.programPath },
    "true false : test [ exit return break continue wait sleep unalias type hash shopt umask ulimit let getopts jobs disown history clear":
      {},
    "date seq expr bc yes uname hostname whoami id groups printenv nproc uptime free ps pgrep top lsof ss netstat man help whereis tput sync":
      {},
    "kill pkill killall": { options: "9|KILL|SIGKILL s|signal=", oneDash: true, each: 0 },
  };
}

export function launchers(): Programs {
  const fromPackage: Program = {
    options:
      "p|package= c|call= from= with= python= w|workspace= filter= n|name= project= group= extra= env-file< directory@",
    wraps: 0,
    does: launch.fromPackage,
  };
  const install: Program = {
    options: "g|global D|save-dev f|force w|workspace= F|filter=",
    each: 0,
    nameIn: launch.withoutVersion,
    opaque: true,
  };
  const packageManager: Program = {
    options:
      "C|prefix|cwd|dir@ w|workspace= F|filter= g|global f|force tag= access= otp= registry= loglevel=",
    opaque: true,
    subcommands: {
      "exec|x|dlx": fromPackage,
      "install|i|add": install,
      "uninstall|remove|rm|un": install,
      "update|up|upgrade": install,
      "run|run-script": { opaque: true, does: guessAfterScript },
      "test|t": { opaque: true },
      publish: { options: "tag= access= otp=", opaque: true },
      workspace: { wraps: 1, does: launch.again },
      workspaces: { opaque: true, subcommands: { foreach: { wraps: 0, does: launch.again } } },
      "view|info|show": {},
      pack: { options: "pack-destination+", opaque: true },
    },
  };
  const withDotenv: Program = { options: "e|f|file|env-file< v= c=", wraps: 0, does: launch.withDotenv };
  const inPane: Program = { options: "s= n= t= e= c@", wraps: 0, does: launch.throughShell };
  return {
    "sudo doas": {
      options: "u|user= g|group= h|host= p|prompt= C= D|chdir@ r= t= T= U=",
      wraps: 0,
      dryRun: "l",
      does: launch.withVariables,
    },
    "env cross-env": { options: "u|unset= C|chdir@ S|split-string=", wraps: 0, does: launch.withVariables },
    command: { wraps: 0, does: launch.commandBuiltin },
    "builtin nohup setsid busybox unbuffer chronic caffeinate noglob winpty fakeroot corepack ssh-agent shx entr":
      {
        wraps: 0,
      },
    exec: { options: "a=", wraps: 0 },
    time: { options: "f|format= o|output>", wraps: 0 },
    "nice ionice stdbuf": { options: "n|adjustment= c|class= i= o= e=", wraps: 0 },
    "strace ltrace xvfb-run": { options: "o> e= p= s=", wraps: 0 },
    timeout: { options: "s|signal= k|kill-after=", wraps: 1 },
    "taskset chrt chroot gosu": { wraps: 1 },
    flock: { options: "w|timeout= E= c|command=", wraps: 1, does: launch.flock },
    "concurrently hyperfine": {
      options: "n|names= c|prefix-colors= w|warmup= r|runs=",
      does: launch.scriptsIn(),
    },
    tmux: {
      options: "L= S=",
      subcommands: {
        "new-session|new": inPane,
        "new-window|neww": inPane,
        "split-window": inPane,
        "send-keys|send": { options: "t=", does: launch.scriptsIn() },
      },
    },
    watch: { options: "n|interval=", wraps: 0, does: launch.throughShell },
    "su script nix-shell nodemon": { options: "c|command|run|x|exec= s|shell=", does: launch.scriptsIn("c") },
    "mise op doppler volta fnm asdf": {
      opaque: true,
      subcommands: { "exec|x run": { options: "env-file<", does: launch.afterDashes } },
    },
    "direnv nvm": { opaque: true, subcommands: { exec: { wraps: 1 } } },
    "dotenv dotenv-cli env-cmd": { ...withDotenv, subcommands: { run: withDotenv } },
    dotenvx: { opaque: true, subcommands: { run: withDotenv } },
    "xargs parallel": {
      options: "I|J= i|replace? n|max-args= L= P|j|max-procs|jobs= s= E= d|delimiter= a|arg-file< 0|null",
      wraps: 0,
      does: launch.xargs,
    },
    [SHELLS]: {
      options: "o= O= rcfile<",
      optionsFirst: true,
      dryRun: "n",
      does: script.shell,
    },
    "powershell pwsh cmd": { oneDash: true, does: script.powerShell },
    python: { options: "c|e= m= W= X=", optionsFirst: true, does: script.python },
    "node tsx ts-node": {
      options: "e|eval= p|print r|require|import= loader= input-type= env-file|env-file-if-exists< c|check",
      optionsFirst: true,
      does: script.javaScript,
    },
    "perl ruby": {
      options: "e|E= i? I= M|m= r= F? x? C?",
      optionsFirst: true,
      does: script.otherLanguage,
    },
    deno: {
      opaque: true,
      subcommands: {
        run: { optionsFirst: true, does: script.javaScript },
        eval: { does: script.evaluateJavaScript },
        fmt: { does: formatter({ takes: "js jsx ts tsx json md", checks: "check" }) },
      },
    },
    php: { options: "r|e= d=", optionsFirst: true, does: script.otherLanguage },
    "npx pnpx bunx uvx": fromPackage,
    npm: packageManager,
    // These also run a package's program by its bare name.
    "pnpm yarn": { ...packageManager, wraps: 0 },
    bun: { ...packageManager, options: "e|eval= cwd@ env-file<", does: script.javaScript },
    "uv poetry pipenv pipx pdm hatch bundle conda": {
      opaque: true,
      subcommands: {
        "run|exec": fromPackage,
        "add install remove uninstall": install,
        pip: { opaque: true },
      },
    },
    ssh: { options: "i< p= l= o= F= J= L= R= D= E= b= c= e= m= S= W=", wraps: 1, does: launch.elsewhere },
  };
}
