/** A bundle compiles what is behind this file only when a hook is first parsed. */
export { parse } from "@babel/parser";
