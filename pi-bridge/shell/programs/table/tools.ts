/** Formatters, clients and other developers' tools. */
import { curl, psql, sqlite, sshKeygen, wget } from "../clients.ts";
import { converter } from "../copying.ts";
import { formatter } from "../formatting.ts";
import { withoutVersion } from "../launching.ts";
import { withSubcommands, type Program, type Programs } from "../program.ts";
import { guess } from "../unlisted.ts";

export function formatters(): Programs {
  const scripts = "js jsx mjs cjs ts tsx mts cts vue svelte";
  const web = `${scripts} json jsonc css scss less html md mdx yaml yml graphql`;
  const config =
    "config< c< ignore-path< ext= rulesdir= cache-location= parser= plugin= rule= format= log-level= max-warnings= l|line-length= select= ignore= exclude|ignore-pattern|extend-exclude=";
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
  const astGrep: Program = {
    options: "p|pattern= r|rewrite= l|lang= U|update-all",
    does: formatter({ takes: `${scripts} py rs go`, writes: "U" }),
  };
  const cargo = withSubcommands({ opaque: true }, "publish yank clean update run|r", {
    fmt: rust,
    "add remove|rm install uninstall": { each: 0, opaque: true },
  });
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
    dprint: {
      opaque: true,
      subcommands: { fmt: { options: "exclude|excludes=", does: formatter({ takes: web }) } },
    },
    "black isort": python,
    "autopep8 yapf autoflake": pythonFix,
    ruff: { opaque: true, subcommands: { format: python, check: pythonFix } },
    "gofmt goimports gofumpt": { oneDash: true, does: go },
    go: { oneDash: true, opaque: true, subcommands: { fmt: { does: formatter({ takes: "go" }) } } },
    rustfmt: rust,
    cargo: {
      ...cargo,
      subcommands: { ...cargo.subcommands, "+stable +beta +nightly": { ...cargo, optional: true } },
    },
    "clang-format": { oneDash: true, does: formatter({ takes: "c h cc cpp hpp", writes: "i" }) },
    shfmt: { options: "i= w|write", does: formatter({ takes: "sh", writes: "w" }) },
    jscodeshift: {
      options: "t|transform< d|dry parser= extensions=",
      does: formatter({ takes: scripts, checks: "d" }),
    },
    "ast-grep sg": { ...astGrep, subcommands: { "run|scan": astGrep } },
    rubocop: { options: "a|A|autocorrect|autocorrect-all", does: formatter({ takes: "rb", writes: "a" }) },
  };
}

export function tools(): Programs {
  const packages: Program = {
    options: "r|requirement< U|upgrade e|editable= t|target+ i|index-url=",
    each: 0,
    nameIn: withoutVersion,
    opaque: true,
  };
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
    openssl: { options: "in|key|inkey|signkey|CAfile|CAkey< out|keyout>", oneDash: true, does: guess },
    gpg: { options: "o|output> r|recipient=", does: guess },
    "ssh-keygen": { options: "f= t= b= C= N= P= m= Y=", does: sshKeygen },
    "sqlite3 sqlite": {
      options: "cmd= init< separator= newline= nullvalue=",
      oneDash: true,
      operands: "read -",
      does: sqlite,
    },
    psql: { options: "c|command= f|file< o|output> d|dbname= h|host= p|port= U|username=", does: psql },
    pg_dump: { options: "f|file> d|dbname= h|host= p|port= U|username=" },
    "mysql mariadb": { options: "e|execute= u|user= h|host= P|port= D|database= p|password?" },
    pip: withSubcommands({ opaque: true }, "download", { "install uninstall": packages }),
    "apt apt-get brew dnf yum apk gem": withSubcommands({ opaque: true }, "update upgrade", {
      "install add remove uninstall purge": { options: "y|yes", each: 0, opaque: true },
    }),
    systemctl: withSubcommands({ each: 0, opaque: true }, "start stop restart enable disable mask"),
    // What a build leaves in its output folder is the build's doing, as under `npm run build`.
    "tsc esbuild vite webpack rollup tsup swc babel parcel": { opaque: true },
    "jest vitest mocha pytest": {
      options: "outputFile|junitxml|junit-xml> t|k|g|grep|testNamePattern=",
      opaque: true,
      operands: "read",
    },
    "convert magick ffmpeg": { oneDash: true, does: converter },
    "make just": { options: "C|directory@ f|file< n|dry-run", opaque: true },
    hooklens: {
      subcommands: { level: {}, remove: {}, init: {}, list: {}, check: {}, backtest: {}, doctor: {} },
    },
  };
}
