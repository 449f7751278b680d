/**
 * The code that stands for each level, written and read back. Users keep these forms in their files, so every later
 * release must still read them.
 */
import type * as t from "@babel/types";
import type { Level } from "../../../../pi-bridge/levels.ts";
import { type Call, isCall, methodOf, propertyOf, unwrap } from "../source/expressions.ts";
import { textOf } from "../source/ranges.ts";
import type { Node } from "../source/syntax.ts";
import type { Style } from "./style.ts";

/** The code that a form is made from. */
export interface Parts {
  message: string;
  /** The message is a name, a literal or the like, which needs no parentheses. */
  isOperand: boolean;
  ui: string;
  signal: string | undefined;
  sendMessage: string;
  /** A variable name, like the one wanted, that is free where the form goes. */
  freeName: (wanted: string) => string;
}

const ALLOW = "Allow once";

/** The lines of a level's form. */
export function writeForm(level: Level, parts: Parts, { quote, end, step }: Style): string[] {
  const { message, ui } = parts;
  const warn = (text: string): string => `${ui}.notify(${text}, ${quote("warning")})${end}`;
  const block = (text: string): string =>
    `return { block: true, ${text === "reason" ? text : `reason: ${text}`} }${end}`;
  /** The message is written once, so that editing it changes all that is said. */
  const named = (wanted: string, use: (name: string) => string[]): string[] => {
    if (/^[\w$]+(\.[\w$]+)*$/.test(message)) return use(message);
    const name = parts.freeName(wanted);
    return [`const ${name} = ${message}${end}`, ...use(name)];
  };

  switch (level) {
    case "off":
      return [`void ${parts.isOperand ? message : `(${message})`}${end}`];
    case "notify":
      return [warn(message)];
    case "append-context":
      return named("reminder", (name) => [
        warn(name),
        `${parts.sendMessage}({ customType: ${quote("reminder")}, content: ${name}, display: false }, { triggerTurn: false })${end}`,
      ]);
    case "soft-block":
      return named("reason", (name) => {
        const choice = parts.freeName("choice");
        const limits = `{ ${parts.signal ? `signal: ${parts.signal}, ` : ""}timeout: 60_000 }`;
        const why = `${choice} ? ${quote("The user said no")} : ${quote("Nobody answered")}`;
        return [
          `const ${choice} = await ${ui}.select(${name}, [${quote(ALLOW)}, ${quote("Deny")}], ${limits})${end}`,
          `if (${choice} !== ${quote(ALLOW)}) {`,
          step + block(`\`\${${name}} (\${${why}}.)\``),
          "}",
        ];
      });
    case "hard-block":
      return [block(message)];
  }
}

interface Form {
  level: Level;
  message: Node;
  /** How many statements it takes. */
  length: number;
}

/** The form that some statements begin with, however they are laid out and whatever their names. */
export function readForm(statements: t.Statement[]): Form | undefined {
  const [first] = statements;
  const declared = initialiserOf(first);
  const named = declared && readUnnamed(statements.slice(1));
  if (named && named.length > 1) return { ...named, message: declared, length: named.length + 1 };
  return readUnnamed(statements);
}

function readUnnamed([first, second]: t.Statement[]): Form | undefined {
  if (first?.type === "ReturnStatement") {
    const verdict = first.argument ?? undefined;
    const [flag, reason] = [propertyOf(verdict, "block"), propertyOf(verdict, "reason")];
    return flag && reason && textOf(flag.value) === "true"
      ? { level: "hard-block", message: reason.value, length: 1 }
      : undefined;
  }
  const expression = expressionOf(first);
  if (expression?.type === "UnaryExpression" && expression.operator === "void")
    return { level: "off", message: expression.argument, length: 1 };

  const question = callTo("select", initialiserOf(first))?.arguments[0];
  if (question)
    return second?.type === "IfStatement" ? { level: "soft-block", message: question, length: 2 } : undefined;

  const warning = callTo("notify", expression)?.arguments[0];
  if (!warning) return undefined;
  const content = propertyOf(callTo("sendMessage", expressionOf(second))?.arguments[0], "content");
  const isSent = content && textOf(content.value) === textOf(warning);
  return isSent
    ? { level: "append-context", message: warning, length: 2 }
    : { level: "notify", message: warning, length: 1 };
}

function expressionOf(statement: Node | undefined): Node | undefined {
  return statement?.type === "ExpressionStatement" ? statement.expression : undefined;
}

function initialiserOf(statement: Node | undefined): Node | undefined {
  return (statement?.type === "VariableDeclaration" && statement.declarations[0]?.init) || undefined;
}

function callTo(name: string, expression: Node | undefined): Call | undefined {
  const call = expression && unwrap(expression);
  return isCall(call) && (methodOf(call)?.name ?? textOf(call.callee)) === name ? call : undefined;
}
