import { randomUUID } from "node:crypto";
import { _electron, chromium, type Page } from "playwright-core";
import { findChromium, hasDisplay } from "../../../scripts/tools.mjs";
import { startCodeServer } from "../../../scripts/vscode/code-server.ts";
import { prepareDesktop } from "../../../scripts/vscode/desktop.ts";
import type { Launch } from "../../../scripts/vscode/profile.ts";

/** A window of the real VS Code. Both hosts draw the same page, so one suite drives either. */
export interface Window {
  page: Page;
  close(): Promise<void>;
}

const viewport = { width: 1400, height: 900 };

export function openWindow(launch: Launch): Promise<Window> {
  return hasDisplay() ? openDesktop(launch) : openCodeServer(launch);
}

async function openDesktop(launch: Launch): Promise<Window> {
  const app = await _electron.launch(await prepareDesktop(launch));
  const page = await app.firstWindow();
  await page.setViewportSize(viewport);
  return { page, close: () => app.close() };
}

async function openCodeServer(launch: Launch): Promise<Window> {
  const password = randomUUID();
  const server = await startCodeServer(launch, password);
  const browser = await signIn(server.url, password);
  return {
    page: browser.page,
    async close() {
      await browser.close();
      await server.stop();
    },
  };
}

/** Opens code-server in headless Chromium. */
export async function signIn(url: string, password: string): Promise<Window> {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu"] });
  const page = await browser.newPage({ viewport, reducedMotion: "reduce" });
  await page.goto(url);
  await page.locator("input[type=password]").fill(password);
  await page.keyboard.press("Enter");
  return { page, close: () => browser.close() };
}
