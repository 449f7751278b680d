/** The parser for all of bash. A bundle compiles it only for the first command line that is not plain. */
export { forEachChild, parse } from "unbash";
