import type { BacktestView } from "../views/backtest-view.ts";
import type { Marks } from "../views/marks.ts";
import type { ReportView } from "../views/report-view.ts";
import type { Target } from "../views/target.ts";
import type { Texts } from "../views/texts.ts";
import type { Store } from "../window/store.ts";
import type { Changes } from "./changes.ts";

/** What the commands work with. */
export interface Context extends Store {
  changes: Changes;
  texts: Texts;
  marks: Marks;
  backtests: BacktestView;
  report: ReportView;
}

export type Command = (context: Context, target: Target) => Promise<void> | void;
