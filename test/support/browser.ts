import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 320, height: 640 }, isMobile: true, hasTouch: true };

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

const FINGER_PX = 44;

/** Runs in the page. A link within a sentence may be small, and one that covers its row is as large as the row. */
const FIND_CRAMPED = `(() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  const isSmall = (element) => {
    if (element.matches('.skip') || (element.matches('p a, .prose a') && getComputedStyle(element).display === 'inline')) return false;
    const { width, height } = (element.matches('.covering') ? element.closest('tr, li') : element).getBoundingClientRect();
    return Math.min(width, height) < ${FINGER_PX} - 0.5;
  };
  const pen = document.createElement('canvas').getContext('2d');
  const isCut = (field) => {
    pen.font = getComputedStyle(field).font;
    const text = field.selectedOptions?.[0].text ?? (field.value || field.placeholder);
    return pen.measureText(text).width > field.clientWidth - (field.options ? 32 : 16);
  };
  const named = (flaw) => (element) => flaw + ': ' + element.outerHTML.slice(0, 200);
  return [
    ...shown('a, button, input, select, summary').filter(isSmall).map(named('too small')),
    ...shown('select, input:not([type=search])').filter(isCut).map(named('cut off')),
    ...shown('td, .row > *, .figures div').filter((cell) => cell.scrollWidth > cell.clientWidth + 1).map(named('spills')),
  ];
})()`;

/** Targets too small for a finger, values that are cut off, and text that spills over its neighbour. */
export function crampedOn(page: Page) {
  return page.evaluate<string[]>(FIND_CRAMPED);
}
