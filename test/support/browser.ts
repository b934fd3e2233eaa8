import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

export function launchChromium() {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.TEST_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error('chromium is not on PATH: install it, or name it in TEST_CHROMIUM');
  const args = ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync'];
  return chromium.launch({
    executablePath,
    args: [...args, '--disable-background-networking', '--disable-component-update'],
  });
}

/** A new tab, with all that goes wrong in it (a refusal by the content security policy too) and whom it asks. */
export async function openTab(browser: Browser, options: BrowserContextOptions = DESKTOP) {
  const page = await browser.newPage({ locale: 'en-GB', timezoneId: 'UTC', ...options });
  const errors: string[] = [];
  const origins = new Set<string>();
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  return { page, errors, origins };
}

/** What axe finds, and whether the page is wider than its window. */
export async function flawsOf(page: Page) {
  await page.evaluate(axe.source);
  // axe would fetch the style sheet itself, to look for a locked orientation.
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ preload: false })');
  const width = await page.evaluate<number>('document.documentElement.scrollWidth');
  return [
    ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ...(width > page.viewportSize()!.width ? [`scrolls sideways: ${width} px wide`] : []),
  ];
}
