/** The functions that inline code defines. A body is read at each call, while the allowance lasts. */
import type { Cursor } from "./cursor.ts";
import { Frame } from "./frame.ts";
import { anyOf, NOTHING, type Value } from "./value.ts";

/** How deep calls are followed, which is also how far a function that walks a folder gets. */
const MAX_DEPTH = 6;

type Defined = Value & Required<Pick<Value, "call">>;

/** A JavaScript function may be called before its definition. */
export function hoist(code: Cursor, frame: Frame): void {
  while (code.left > 0) {
    code.upTo("function");
    if (code.take("function")) frame.program.uncalled.delete(readFunction(code, frame).call);
  }
}

export function readDef(code: Cursor, frame: Frame, indent: number): void {
  const name = code.next();
  const parameters = code.bracketed();
  const isMethod = parameters.take("self");
  parameters.take(",");
  code.upTo(":");
  const value = define(parameters, code.indented(indent), frame);
  frame.set(name === "__init__" ? frame.program.className : isMethod ? `.${name}` : name, value);
}

export function readFunction(code: Cursor, frame: Frame): Defined {
  const name = code.peek() === "(" ? "" : code.next();
  const parameters = code.bracketed();
  code.upTo("{", ";", "\n");
  const value = define(parameters, code.body(), frame);
  frame.set(name, value);
  return value;
}

export function readArrow(code: Cursor, frame: Frame): Value {
  const parameters = code.peek() === "(" ? code.bracketed() : code.upTo("=>");
  code.take("=>");
  const isExpression = code.peek() !== "{";
  return define(parameters, code.body(), frame, isExpression);
}

export function readLambda(code: Cursor, frame: Frame): Value {
  const parameters = code.upTo(":");
  code.next();
  return define(parameters, code.body(), frame, true);
}

function define(parameters: Cursor, body: Cursor, outer: Frame, isExpression = false): Defined {
  const { program } = outer;
  const call = (args: Value[]): Value => {
    if (program.depth === MAX_DEPTH) return NOTHING;
    const isFirst = program.uncalled.delete(call);
    if (!isFirst && (program.allowance -= body.left + parameters.left + 1) < 0) return NOTHING;
    program.depth++;
    const frame = new Frame(outer);
    const positional = args.filter(({ key }) => key === undefined);
    for (const [index, parameter] of parameters.copy().parts().entries()) {
      const pattern = parameter.upTo("=").upTo(":");
      const given = positional[index] ?? args.find(({ key }) => key === pattern.peek());
      frame.bind(pattern, given ? [given] : outer.read(parameter));
    }
    const values = frame.read(body.copy());
    program.depth--;
    return anyOf(isExpression ? values : frame.returned);
  };
  program.uncalled.add(call);
  return { texts: [], call };
}
