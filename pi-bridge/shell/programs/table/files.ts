/** Programs that work on files and their text. */
import { compress, sevenZip, tar, unzip, zip } from "../archives.ts";
import { copy, dd, install, link, makeFolders, move, rename, synchronise } from "../copying.ts";
import { awk, editor, sed } from "../editing.ts";
import { fd } from "../fd.ts";
import { find } from "../find.ts";
import { applyPatch, patch } from "../patching.ts";
import * as print from "../printing.ts";
import type { Program, Programs } from "../program.ts";
import { grep, replaceInFiles, ripgrep } from "../search.ts";

const SEARCH_OPTIONS =
  "e|regexp= f|file< A|after-context= B|before-context= C|context= m|max-count= i|ignore-case v|invert-match F|fixed-strings w|word-regexp x|line-regexp o|only-matching c|count q|quiet n|line-number h|no-filename l|files-with-matches|name-only";
export const GREP_OPTIONS = `${SEARCH_OPTIONS} r|R|recursive|dereference-recursive d|directories= include= exclude= exclude-dir= L|files-without-match E|extended-regexp P|perl-regexp`;

export function files(): Programs {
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
    "mkdir mkdirp": { options: "m|mode= p|parents", each: 0, does: makeFolders },
    touch: { options: "d|date= t= r|reference=", operands: "make" },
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
    cp: { options: `${target} r|R|recursive a|archive n|no-clobber`, does: copy },
    "cpy cpx ncp copyfiles": { options: "u|up= e|exclude=", recursive: true, does: synchronise },
    install: { options: `${target} m|mode= o|owner= g|group= d|directory`, does: install },
    mv: { options: target, does: move },
    ln: { options: `T|n|no-dereference|no-target-directory ${target} s|symbolic r|relative`, does: link },
    rename: { options: "n|no-act|dry-run", dryRun: "n", does: rename },
    rsync: {
      options:
        "r|recursive a|archive n|dry-run e|rsh= f|filter= exclude= include= exclude-from< files-from< chmod= chown= delete|del|delete-after|delete-before|delete-during|delete-excluded",
      dryRun: "n list-only",
      does: synchronise,
    },
    scp: { options: "i< P= o= F= J= l= c=", does: synchronise },
    "venv virtualenv": { options: "p|python= prompt=", operands: "make" },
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
    "stat file du df tree eza exa lsattr getfacl setfacl xattr namei chattr inotifywait": {},
  };
}

export function text(): Programs {
  const yq: Program = { options: "i|inplace|in-place o= p= I=", operands: "- read", with: { i: "- write" } };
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
    "wc nl rev od hexdump strings fold fmt expand unexpand column pr cmp comm cksum sum md5 md5sum sha1sum sha256sum sha512sum shasum b2sum zcat bzcat xzcat zless":
      { operands: "read" },
    cut: { options: "d|delimiter= f|fields= c|characters|b|bytes=", operands: "read", does: print.cut },
    "paste join": { options: "d|delimiters= t=", operands: "read" },
    "base64 base32 iconv pandoc": { options: "i|input< o|output> w|wrap= f= t=", operands: "read" },
    "json.tool": { options: "indent=", operands: "read write" },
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
    yq: { ...yq, subcommands: { "eval|e|eval-all|ea": yq } },
    "grep egrep fgrep zgrep": {
      options: GREP_OPTIONS,
      does: grep,
    },
    "rg ag ack": {
      options: `${SEARCH_OPTIONS} g|glob|iglob= t|type= T|type-not= r|replace= d|max-depth= j|threads= M|max-columns= color= sort= ignore-dir= .|hidden no-ignore|no-ignore-vcs u|unrestricted S|smart-case files`,
      does: ripgrep,
    },
    sed: { options: "e|expression= f|file< i|in-place? n|quiet|silent E|r|regexp-extended l=", does: sed },
    "awk mawk nawk": { options: "f|file< e|source= F|field-separator= v|assign= i|include=", does: awk },
    sd: { options: "p|preview f|flags=", operands: "- - write", with: { p: "- - read" } },
    "fastmod replace-in-file": { options: "g|glob= F|fixed-strings", does: replaceInFiles },
    "ed ex vi vim nvim nano emacs view": { options: "c|cmd= u= p=", does: editor },
    patch: {
      options: "p|strip= i|input= o|output> d|directory@ r= F= z= B=",
      dryRun: "dry-run check",
      does: patch,
    },
    apply_patch: { does: applyPatch },
  };
}

export function archives(): Programs {
  return {
    "tar bsdtar": {
      options:
        "c|create x|extract|get t|list r|append u|update f|file= C|directory= T|files-from< X|exclude-from< I= O|to-stdout exclude= strip-components= transform=",
      does: tar,
    },
    zip: { options: "r|recurse-paths m|move d|delete P|password=", does: zip },
    unzip: { options: "d= x= P=", does: unzip },
    "7z 7za 7zz": { options: "o? p? x? t? m?", does: sevenZip },
    "gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd brotli": {
      options:
        "c|stdout|to-stdout d|decompress|uncompress k|keep t|test l|list r|recursive S|suffix= T|threads= o>",
      does: compress,
    },
  };
}
