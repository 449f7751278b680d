import { UNKNOWN, type Text } from "../effects.ts";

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
  /** It is what a command prints. */
  output?: Text;
  /** It is a function that the code defines. */
  call?: (args: Value[]) => Value;
  /** Its texts are made from those of another value, as a path's suffix is. */
  origin?: { value: Value; change: (text: string) => string };
  /** It is the answer to a question about another value's text. */
  test?: { subject: Value; passes: (text: string) => boolean };
}

export const MAX_TEXTS = 2000;
const MAX_COMPARED = 20;

export const NOTHING: Value = { texts: [] };

export function textsOf(value: Value | undefined): string[] {
  return value && value.texts.length > 0 ? value.texts : [UNKNOWN];
}

export function listOf(texts: readonly string[], isPath = false): Value {
  return { texts: [], items: texts.map((text) => ({ texts: [text], isPath })) };
}

export function tupleOf(items: Value[]): Value {
  return { texts: [], items };
}

export function moduleNamed(specifier: string | undefined): Value {
  const name = specifier?.slice(specifier.indexOf(":") + 1);
  return { texts: [], name: name === "fs/promises" || name === "fs-extra" ? "fs" : name };
}

export function mapTexts(value = NOTHING, change: (text: string) => string, isPath = value.isPath): Value {
  return { texts: value.texts.map(change), isPath, origin: { value, change } };
}

const RELATIONS = {
  equals: (text: string, other: string) => text === other,
  includes: (text: string, other: string) => text.includes(other),
  startsWith: (text: string, other: string) => text.startsWith(other),
  endsWith: (text: string, other: string) => text.endsWith(other),
};

/** Whether the subject stands so to the other value, or to any in a list of them. */
export function testOf(subject: Value, relation: keyof typeof RELATIONS, other: Value): Value {
  const members = other.items ?? [other];
  const wanted = members.flatMap(({ texts }) => texts);
  if (members.length > MAX_COMPARED || members.some(({ texts }) => texts.length !== 1)) return NOTHING;
  const passes = (text: string): boolean => wanted.some((one) => RELATIONS[relation](text, one));
  const { origin } = subject;
  const test = origin
    ? { subject: origin.value, passes: (text: string) => passes(origin.change(text)) }
    : { subject, passes };
  return { texts: [], test };
}

export function negated({ test }: Value): Value {
  return { texts: [], test: test && { subject: test.subject, passes: (text) => !test.passes(text) } };
}

/** The keys of a dictionary, or else the members of a list. */
export function membersOf({ items = [] }: Value): Value[] {
  return items.map((item) => (item.key === undefined ? item : { texts: [item.key] }));
}

export function unnamed(value: Value): Value {
  return value.key === undefined ? value : { ...value, key: undefined };
}

/** A value that may be any of these. */
export function anyOf(values: readonly Value[]): Value {
  const [only] = values;
  if (only && values.length === 1) return unnamed(only);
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
