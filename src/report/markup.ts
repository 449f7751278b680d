import { printable } from "../../pi-bridge/text.ts";

/** Markup that is safe to put in a page. Only `html` makes it, so any other value is known to be text. */
class Markup {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export type { Markup };

type Value = Markup | readonly Markup[] | string | number;

/** A template whose texts are escaped, for an element's content or a quoted attribute. */
export function html(parts: TemplateStringsArray, ...values: Value[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(render)));
}

function render(value: Value): string {
  if (typeof value === "string")
    return printable(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  if (typeof value === "number") return String(Math.round(value * 100) / 100);
  return value instanceof Markup ? value.toString() : value.map(render).join("");
}
