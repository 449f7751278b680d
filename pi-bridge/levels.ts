/** The ladder, from the lowest rung to the highest. */
export const LEVELS = ["off", "notify", "append-context", "soft-block", "hard-block"] as const;
export type Level = (typeof LEVELS)[number];

export function rank(level: Level): number {
  return LEVELS.indexOf(level);
}

export function blocks(level: Level): boolean {
  return level === "soft-block" || level === "hard-block";
}

export function strictest(levels: Iterable<Level>): Level {
  let top: Level = "off";
  for (const level of levels) if (rank(level) > rank(top)) top = level;
  return top;
}

/** Reads a level as people type it: `Hard Block` and `hard_block` are both `hard-block`. */
export function parseLevel(text: string): Level | undefined {
  const letters = text.toLowerCase().replace(/[\s_-]/g, "");
  return LEVELS.find((level) => level.replace("-", "") === letters);
}
