import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import type { AppOptions } from '../../../src/server/app.js';
import { launchChromium, openTab } from '../../support/browser.js';
import type { Harness } from '../../support/harness.js';
import type { Journal } from '../../support/journal.js';

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

export async function tab(options?: BrowserContextOptions) {
  const opened = await openTab(browser, options);
  onTestFinished(() => opened.page.context().close());
  return opened;
}

/** Serves a harness on loopback, so that a browser sees a service whose clock the test moves. Returns its address. */
export async function listen(harness: Harness, options: Partial<AppOptions> = {}) {
  const app = await harness.app(options);
  onTestFinished(() => app.close());
  return app.listen({ host: '127.0.0.1', port: 0 });
}

/** A tab on one of the harness's pages. */
export async function open(harness: Harness, path = '/', options?: BrowserContextOptions) {
  const url = await listen(harness);
  const opened = await tab(options);
  await opened.page.goto(url + path);
  return { ...opened, url };
}

export const region = (page: Page, name: string | RegExp) => page.getByRole('region', { name });

/** The ids of the turns in the table. */
export async function listed(page: Page) {
  await page.waitForLoadState();
  const rows = await page.locator('tr[id]').all();
  return Promise.all(rows.map(async (row) => (await row.getAttribute('id'))!.replace('turn-', '')));
}

/** Does something that leads to another page, and waits for that. */
export async function follow(page: Page, action: () => Promise<unknown>) {
  await Promise.all([page.waitForEvent('load'), action()]);
}

/** Fills the filters by their labels, and sends the form. */
export async function filter(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) {
    const field = page.getByLabel(label, { exact: true });
    if (!(await field.isVisible())) await page.getByText('More filters').click();
    await (['Since', 'Until'].includes(label) ? field.fill(value) : field.selectOption(value));
  }
  await follow(page, () => page.getByRole('button', { name: 'Filter' }).click());
}

export const healthy = (journal: Journal) => journal.start().at(2).complete().stop();
export const badKey = (journal: Journal) => journal.start().at(1).error('auth', true).stop();
export const stall = (journal: Journal) => journal.stall();

/** Codex's start-up takes 350 s, and then a turn completes. */
export function slowStartup(journal: Journal) {
  journal.add({ type: 'startup', step: 'initialize', request: 1 }).until(350);
  return journal.add({ type: 'startup_done', ok: true, request: 1 }).start().complete();
}
