import { html } from "./markup.ts";

/** The page's one style element. Every colour is the theme's, so light, dark and high contrast all work. */
// prettier-ignore
export const STYLE = html`
body { max-width: 1080px; margin: 0 auto; padding: 20px 24px 32px; line-height: 1.45;
  font-family: var(--vscode-font-family); font-size: var(--vscode-font-size);
  color: var(--vscode-foreground); background: var(--vscode-editor-background); }
h1 { margin: 0; font-size: 1.6em; font-weight: 600; }
h2 { margin: 28px 0 4px; font-size: 1.1em; font-weight: 600; }
h1, p, dd { overflow-wrap: anywhere; }
p, figure { margin: 2px 0; }
.quiet, dt, dd + dd { color: var(--vscode-descriptionForeground); }

dl { display: grid; grid-template-columns: repeat(2, 1fr); gap: 10px; margin: 18px 0 0; }
@media (min-width: 480px) { dl { grid-template-columns: repeat(3, 1fr); } }
@media (min-width: 880px) { dl { grid-template-columns: repeat(6, 1fr); } }
dl div { padding: 10px 12px; border: 1px solid var(--vscode-panel-border); border-radius: 4px; }
dd { margin: 0; }
dt + dd { font-size: 1.6em; font-weight: 600; }

.chart { display: block; width: calc(100% - 72px); margin-left: 72px; overflow: visible; }
line { stroke: var(--vscode-panel-border); }
text { fill: currentColor; color: var(--vscode-descriptionForeground); font-size: 0.9em; text-anchor: middle; }
.tick { text-anchor: end; }
.mark { font-size: 1.1em; }
figcaption { display: flex; flex-wrap: wrap; gap: 4px 20px; margin: 6px 0 0 72px; }
figcaption svg { vertical-align: -1px; }

.model { fill: var(--vscode-charts-blue); }
.tool { fill: var(--vscode-charts-green); }
.hook { fill: var(--vscode-charts-purple); }
.person { fill: transparent; stroke: var(--vscode-descriptionForeground); stroke-dasharray: 3 2; }
.section { fill: var(--vscode-charts-blue); }
.notify { color: var(--vscode-hooklens-notifyForeground); }
.append-context { color: var(--vscode-hooklens-appendContextForeground); }
.soft-block { color: var(--vscode-hooklens-softBlockForeground); }
.hard-block { color: var(--vscode-hooklens-hardBlockForeground); }

.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(300px, 1fr)); gap: 0 40px; align-items: start; }
table { width: 100%; margin-top: 6px; border-collapse: collapse; table-layout: fixed; }
th { text-align: left; font-weight: 600; border-bottom: 1px solid var(--vscode-panel-border); }
th, td { padding: 3px 12px 3px 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
th:first-child { width: 30%; }
.level { width: 9em; }
.figure { width: 4.5em; padding-right: 0; text-align: right; font-variant-numeric: tabular-nums; }
td svg { display: block; width: 100%; height: 10px; }
`;
