/** Page objects: what a person sees and does in VS Code. Each reader gives lines of text, for `see`. */
import type { Locator, Page } from "playwright-core";
import { PATIENCE_MS, readable, retry } from "./see.ts";

/** How long one try may take, of an action that a redraw can overtake. */
const ATTEMPT = { timeout: 3000 };

const texts = async (locator: Locator) => (await locator.allInnerTexts()).map(readable);
const labels = async (locator: Locator) =>
  (await locator.evaluateAll((all) => all.map((each) => each.getAttribute("aria-label") ?? ""))).map(
    readable,
  );

export class Workbench {
  readonly page: Page;
  readonly editor: TextEditor;
  readonly rules: TreeView;
  readonly hits: TreeView;
  readonly lifecycle: TreeView;
  readonly backtest: TreeView;
  readonly walkthrough: Walkthrough;

  constructor(page: Page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    this.editor = new TextEditor(page);
    this.walkthrough = new Walkthrough(page);
    [this.rules, this.hits, this.lifecycle, this.backtest] = ["Rules", "Hits", "Lifecycle", "Backtest"].map(
      (title) => new TreeView(page, title),
    );
  }

  status = () => texts(this.page.locator(".statusbar-item[id*='hooklens']"));
  notifications = () => texts(this.page.locator(".notification-toast .notification-list-item-message"));
  choices = () => texts(this.page.locator(".quick-input-widget:visible .monaco-list-row"));
  highlighted = () => texts(this.page.locator(".quick-input-widget:visible .monaco-list-row.focused"));
  links = () => texts(this.page.locator(".notification-toast .notification-list-item-message a"));
  tab = () => texts(this.page.locator(".tab.active .label-name"));
  terminal = () => texts(this.page.locator(".xterm-rows > div"));
  problems = () => labels(this.page.locator(".markers-panel").getByRole("treeitem"));
  explorer = () => labels(this.page.locator(".explorer-folders-view .monaco-icon-label"));
  dialog = () => texts(this.page.locator(".monaco-dialog-box .dialog-message-container"));

  get hooklensTab() {
    return this.page.locator(".activitybar").getByRole("tab", { name: /^Hooklens/ });
  }

  async showHooklens() {
    if ((await this.hooklensTab.getAttribute("aria-selected")) !== "true") await this.hooklensTab.click();
  }

  /** Closes whatever a test left open. */
  async tidy() {
    await this.page.keyboard.press("Escape");
    await this.run("Notifications: Clear All Notifications");
    await this.page.keyboard.press("ControlOrMeta+K");
    await this.page.keyboard.press("ControlOrMeta+W");
  }

  /** Runs a command from the palette, and then makes each of the given choices. */
  async run(command: string, ...choices: string[]) {
    await this.#quickOpen(`>${command}`, command);
    for (const choice of choices) await this.choose(choice);
  }

  async open(file: string) {
    const name = file.replace(/.*\//, "");
    await this.#quickOpen(file, name);
    await this.page
      .locator(`.editor-instance .monaco-editor.focused[data-uri$="${name}"] .view-line`)
      .first()
      .waitFor();
  }

  async choose(label: string, options?: { timeout: number }) {
    const names = this.page.locator(".quick-input-widget:visible .monaco-list-row .label-name");
    const name = names.getByText(label, { exact: true });
    await name.first().click(options);
  }

  async type(text: string) {
    await this.page.locator(".quick-input-box input").fill(text);
  }

  /** Presses a button or a link in the notification that matches. */
  async press(name: string, message: string | RegExp = "") {
    const toast = this.page.locator(".notification-toast", { hasText: message });
    const control = toast
      .getByRole("button", { name, exact: true })
      .or(toast.getByRole("link", { name, exact: true }));
    await control.first().click();
  }

  async confirm(name: string) {
    await this.page.locator(".monaco-dialog-box").getByRole("button", { name }).click();
  }

  /** Chooses from the context menu of a row. */
  async menu(row: Locator, name: string) {
    await retry(async () => {
      await this.page.keyboard.press("Escape");
      await row.click({ button: "right", ...ATTEMPT });
      await this.page.getByRole("menuitem", { name }).hover(ATTEMPT);
    });
    await this.page.keyboard.press("Enter");
  }

  async #quickOpen(query: string, label: string) {
    // The palette lists only the commands that were there when it opened.
    await retry(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, ATTEMPT);
      await this.choose(label, ATTEMPT).catch(async (error) => {
        await this.page.keyboard.press("Escape");
        throw error;
      });
    });
  }
}

class TextEditor {
  readonly #page: Page;
  readonly #editor: Locator;

  constructor(page: Page) {
    this.#page = page;
    this.#editor = page.locator(".editor-group-container.active .editor-instance");
  }

  lenses = async () =>
    (await texts(this.#editor.locator(".codelens-decoration"))).map((row) => row.replace(/ ?\| ?/g, " | "));
  hover = () => texts(this.#page.locator(".monaco-hover:visible .hover-contents"));
  lines = () => texts(this.#editor.locator(".view-line"));
  cursor = () => texts(this.#page.locator("[id='status.editor.selection']"));

  /** Each marked line, from the top, as `<its code> ⟵ <the message after it>`. */
  marks = async () => {
    const marks = await this.#editor.locator(".view-line").evaluateAll((lines) =>
      lines
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .flatMap((line) =>
          [...line.querySelectorAll("span")]
            .map((span) => getComputedStyle(span, "::after").content)
            .filter((content) => content.startsWith('"'))
            .map((content) => `${line.textContent} ⟵ ${JSON.parse(content)}`),
        ),
    );
    return marks.map(readable);
  };

  /** The code of each line that has a warning's squiggle. */
  squiggled = () =>
    this.#editor.evaluate((editor) =>
      [...editor.querySelectorAll<HTMLElement>(".view-overlays > div:has(.squiggly-warning)")]
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map(
          ({ offsetTop }) =>
            [...editor.querySelectorAll<HTMLElement>(".view-line")].find(
              (line) => line.offsetTop === offsetTop,
            ).textContent,
        ),
    );

  /** The levels of the icons in the gutter. */
  gutter = () =>
    this.#editor
      .locator(".glyph-margin-widgets > div")
      .evaluateAll((icons) =>
        icons.flatMap(
          (icon) =>
            /([a-z-]+)\.svg/.exec(decodeURIComponent(getComputedStyle(icon).backgroundImage))?.[1] ?? [],
        ),
      );

  line(text: string) {
    return this.#editor.locator(".view-line", { hasText: text }).first();
  }

  async clickLens(name: string | RegExp) {
    await this.#editor.locator(".codelens-decoration").getByRole("button", { name }).first().click();
  }

  /** Opens a line's hover. CodeLens that arrives meanwhile moves the line from under the pointer. */
  async pointAt(text: string) {
    await this.#editor.locator(".codelens-decoration a").first().waitFor();
    await retry(async () => {
      await this.#page.mouse.move(0, 0);
      await this.line(text).hover({ position: { x: 30, y: 8 } });
      await this.#page.locator(".monaco-hover:visible .hover-contents").first().waitFor(ATTEMPT);
    });
  }

  /** Puts the cursor at the start of the line's code. */
  async goTo(text: string) {
    await this.line(text).click({ position: { x: 1, y: 8 } });
    await this.#page.keyboard.press("End");
    await this.#page.keyboard.press("Home");
  }

  async quickFix(title: string | RegExp) {
    await retry(async () => {
      await this.#page.keyboard.press("Escape");
      await this.#page.keyboard.press("ControlOrMeta+.");
      await this.#page.locator(".action-widget .monaco-list-row", { hasText: title }).waitFor(ATTEMPT);
    });
    // The menu ignores clicks until the pointer has moved over it.
    const row = this.#page.locator(".action-widget .monaco-list-row", { hasText: title });
    await row.hover({ force: true });
    await row.click();
  }
}

class Walkthrough {
  readonly #steps: Locator;

  constructor(page: Page) {
    this.#steps = page.locator(".getting-started-step");
  }

  done = () => texts(this.#steps.locator(":scope:has(.complete) .step-title"));

  async press(step: string, button: string) {
    await this.#steps.getByRole("heading", { name: step }).click();
    await this.#steps.locator(".monaco-button", { hasText: button }).click();
  }
}

class TreeView {
  readonly #pane: Locator;
  /** Without the copies that stick to the top while the view scrolls. */
  readonly #items: Locator;
  readonly #page: Page;

  constructor(page: Page, title: string) {
    this.#page = page;
    this.#pane = page.locator(".sidebar .pane", {
      has: page.getByRole("heading", { name: title, exact: true }),
    });
    this.#items = this.#pane.locator(".monaco-list-rows").getByRole("treeitem");
  }

  /** The rows in view, indented by depth, as `<label> — <description>`. */
  rows = async () => {
    const rows = await this.#items.evaluateAll((items) =>
      items
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((item) => ({
          depth: Number(item.getAttribute("aria-level")) - 1,
          parts: [".label-name", ".label-description"].map((part) => item.querySelector(part)?.textContent),
        })),
    );
    return rows.map(({ depth, parts }) => "  ".repeat(depth) + readable(parts.filter(Boolean).join(" — ")));
  };

  /** The welcome text, or the message above the rows. */
  message = () => texts(this.#pane.locator(".welcome-view-content:visible, .message:visible"));

  row(text: string | RegExp) {
    return this.#items.filter({ hasText: text }).first();
  }

  async expand(text: string | RegExp) {
    const row = this.row(text);
    if ((await row.getAttribute("aria-expanded")) === "false")
      await row.locator(".monaco-tl-twistie").click();
  }

  /** Scrolls to the last row. */
  async end() {
    await this.#pane.getByRole("tree").press("End");
  }

  /** Folds the whole view away, or brings it back, to make room for another. */
  async toggle() {
    await this.#pane.getByRole("heading").click();
  }

  /** Presses a button of the view, or one that shows on a row under the pointer. */
  async press(name: string, text?: string | RegExp) {
    const holder = text === undefined ? this.#pane : this.row(text);
    await retry(async () => {
      await this.#page.mouse.move(0, 0);
      await holder.hover(ATTEMPT);
      await holder.getByRole("button", { name, exact: true }).click(ATTEMPT);
    });
  }
}
