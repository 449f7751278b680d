import type { Token } from "./tokens.ts";

/** A place in a stretch of tokens. */
export class Cursor {
  readonly #tokens: readonly Token[];
  readonly #end: number;
  #at: number;

  constructor(tokens: readonly Token[], start = 0, end = tokens.length) {
    this.#tokens = tokens;
    this.#at = start;
    this.#end = end;
  }

  /** How many tokens are still to come. */
  get left(): number {
    return this.#end - this.#at;
  }

  copy(): Cursor {
    return new Cursor(this.#tokens, this.#at, this.#end);
  }

  token(ahead = 0): Token | undefined {
    return ahead < this.left ? this.#tokens[this.#at + ahead] : undefined;
  }

  /** A name or a mark. Any string is one quote, so that its text is never taken for either. */
  peek(ahead = 0): string {
    const token = this.token(ahead);
    return token ? (token.kind === "string" ? '"' : token.text) : "";
  }

  next(): string {
    return this.left > 0 ? (this.#tokens[this.#at++]?.text ?? "") : "";
  }

  take(text: string): boolean {
    const isNext = this.peek() === text;
    if (isNext) this.#at++;
    return isNext;
  }

  takeAny(texts: readonly string[]): boolean {
    const isNext = texts.includes(this.peek());
    if (isNext) this.#at++;
    return isNext;
  }

  /** How far ahead the token after this one is, where a pair of brackets counts as one. */
  after(ahead: number): number {
    const closer = this.token(ahead)?.closer;
    return Math.min(closer === undefined ? ahead + 1 : closer + 1 - this.#at, this.left);
  }

  /** Takes what is in the brackets that open here. */
  bracketed(): Cursor {
    const inner = new Cursor(this.#tokens, this.#at + 1, Math.min(this.token()?.closer ?? 0, this.#end));
    this.#at += this.after(0);
    return inner;
  }

  /** Takes the tokens before the first of these names or marks that is outside brackets. */
  upTo(...ends: string[]): Cursor {
    return this.#takeUntil(({ kind, text }) => kind !== "string" && ends.includes(text));
  }

  #takeUntil(ends: (token: Token) => boolean): Cursor {
    let ahead = 0;
    for (let token = this.token(); token && !ends(token); token = this.token(ahead))
      ahead = this.after(ahead);
    return new Cursor(this.#tokens, this.#at, (this.#at += ahead));
  }

  /** Takes a block in braces, or else the one expression or statement that stands for it. */
  body(): Cursor {
    while (this.take("\n"));
    return this.peek() === "{" ? this.bracketed() : this.upTo(",", ";", "\n");
  }

  /** Takes the rest, as the stretches between its commas. */
  parts(): Cursor[] {
    const parts: Cursor[] = [];
    while (this.left > 0) {
      parts.push(this.upTo(","));
      this.take(",");
    }
    return parts;
  }

  /** Takes the block of the Python statement that began at this indentation. */
  indented(indent: number): Cursor {
    return this.#takeUntil((token) => token.indent !== undefined && token.indent <= indent);
  }
}
