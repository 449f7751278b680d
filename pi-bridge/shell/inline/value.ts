import { UNKNOWN } from "../effects.ts";

/** What an expression in inline code may be. */
export interface Value {
  /** The texts that it may have: several for a loop's variable, and none if it is not known. */
  texts: string[];
  /** The members of a list or an object. */
  items?: Value[];
  /** The module or function that it is, such as `os.path`. */
  name?: string;
  /** The name that it is given under, as an argument or a member. */
  key?: string;
  /** It is one of pathlib's paths. */
  isPath?: boolean;
}

const MAX_TEXTS = 2000;

export const NOTHING: Value = { texts: [] };

export function textsOf(value: Value | undefined): string[] {
  return value && value.texts.length > 0 ? value.texts : [UNKNOWN];
}

export function listOf(texts: readonly string[], isPath = false): Value {
  return { texts: [], items: texts.map((text) => ({ texts: [text], isPath })) };
}

/** A value that may be any of these. */
export function anyOf(values: readonly Value[]): Value {
  const [only] = values;
  if (only && values.length === 1) return { ...only, key: undefined };
  const texts = [...new Set(values.flatMap((value) => value.texts))].slice(0, MAX_TEXTS);
  const items = values.some((value) => value.items)
    ? values.flatMap((value) => value.items ?? []).slice(0, MAX_TEXTS)
    : undefined;
  return { texts, items, isPath: values.some((value) => value.isPath) };
}

/** Every way of putting the values one after another. */
export function concatenate(values: readonly Value[], separator = ""): string[] {
  const [first, ...rest] = values.map(textsOf);
  const join = (head: string, tail: string): string =>
    separator === "/" && tail.startsWith("/") ? tail : (head + separator + tail).slice(0, 4096);
  return rest.reduce(
    (heads, tails) =>
      heads
        .slice(0, Math.ceil(MAX_TEXTS / tails.length))
        .flatMap((head) => tails.map((tail) => join(head, tail))),
    first ?? [],
  );
}

/** Fills the places that `holes` finds in a format with the values, in order. */
export function formatted(format: Value, holes: RegExp, values: readonly Value[]): Value {
  const pieces = (format.texts[0] ?? UNKNOWN).split(holes);
  return {
    texts: concatenate(
      pieces.flatMap((piece, index) => [
        ...(index > 0 ? [values[index - 1] ?? NOTHING] : []),
        { texts: [piece] },
      ]),
    ),
  };
}
