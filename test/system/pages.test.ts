import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { DESKTOP, flawsOf, launchChromium, openTab, PHONE } from '../support/browser.js';
import { tempDir, write } from '../support/files.js';
import { Journal } from '../support/journal.js';
import { longTurn } from '../support/long-turn.js';
import { drill, serve, until } from '../support/processes.js';

const PASSWORD = 'open sesame';
const MARKUP = '<img src=x> and a name that is far too long to fit on a phone';

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

async function tab(options?: BrowserContextOptions) {
  const opened = await openTab(browser, options);
  onTestFinished(() => opened.page.context().close());
  return opened;
}

/** Serves scripted turns, which began at these times. */
async function serveTurns(turns: [group: string, began: number, script: (journal: Journal) => unknown][], env = {}) {
  const folder = tempDir();
  const ids = turns.map(([group, began, script]) => {
    const journal = new Journal(began);
    script(journal);
    write(join(folder, group, `${journal.run}.jsonl`), journal.text());
    return journal.turn;
  });
  const service = await serve(['--journals', folder], env);
  const headers = { authorization: `Basic ${btoa(`:${PASSWORD}`)}` };
  const stored = async () => (await fetch(`${service.url}/api/turns`, { headers })).json();
  await until(async () => (await stored()).length === turns.length);
  return { service, ids };
}

const stall = (journal: Journal) => journal.stall();
const stalling = (journal: Journal) => journal.start([11]).until(45).steer([13]).until(315).hiddenRetry().until(350);
const silenceOn = async (page: Page) => parseFloat((await page.locator('.meter strong').first().textContent())!);
const focusOf = (page: Page) => page.evaluate<string>('document.activeElement.textContent');

test("a real drill's stall grows on the home page, and its id leads to the hidden retry and the lost steer", async () => {
  const service = await serve(['--silent-after', '4']);
  const { page, errors, origins } = await tab();
  await page.goto(service.url);
  await page.getByRole('heading', { name: 'No turns yet' }).waitFor();
  expect(await flawsOf(page)).toEqual([]);
  let loads = 0;
  page.on('load', () => loads++);

  const drilling = drill('silent-socket', service.data, ['--group', 'family']);
  const open = page.getByRole('region', { name: 'Open turns' });
  await open.getByText('waiting for the model').waitFor();
  const first = await silenceOn(page);
  await until(async () => /stalled.*stall 4\.0 s.*1 message waiting/s.test(await open.innerText()));
  await until(async () => (await silenceOn(page)) > first);
  const [stalled, resumed] = await drilling;
  await open.getByText('No turn is open').waitFor();
  await page.getByRole('row', { name: /family timeout idle_timeout.*1 hidden retry.*1 lost/ }).waitFor();
  expect(loads).toBe(0);
  expect(await flawsOf(page)).toEqual([]);

  await page.keyboard.press('/');
  await page.keyboard.type(stalled!.traceId);
  await page.keyboard.press('Enter');
  await page.waitForURL(`${service.url}/turns/${stalled!.id}`);
  const diagnosis = await page.getByRole('region', { name: 'Diagnosis' }).innerText();
  expect(diagnosis).toMatch(/Codex retried at [\d.]+ s without telling NanoClaw/);
  expect(diagnosis).toContain('1 message was lost: send it again');
  expect(await page.locator('.steer summary').innerText()).toMatch(/^Steer\s+lost/);
  expect(await page.locator('.retry summary').innerText()).toMatch(/^Retry 1\s+hidden\s+idle_timeout/);
  expect(await page.getByText('turnwatch.retry.hidden').isVisible()).toBe(false);
  await page.locator('.retry summary').press('Enter');
  expect(await page.getByText('turnwatch.retry.hidden').isVisible()).toBe(true);
  expect(await page.content()).not.toMatch(/This is a drill|Are you still there/);
  expect(await flawsOf(page)).toEqual([]);

  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download OTLP').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain(`"traceId":"${stalled!.traceId}"`);
  await page.getByRole('link', { name: /The turn after/ }).click();
  await page.waitForURL(`${service.url}/turns/${resumed!.id}`);
  expect(errors).toEqual([]);
  expect([...origins]).toEqual([service.url]);
});

test('the check for flaws finds them', async () => {
  const { page } = await tab();
  await page.setContent('<img src="data:," width="3000" height="10">');
  expect((await flawsOf(page)).join()).toMatch(/image-alt.*scrolls sideways/);
});

test.each([
  ['desktop', 'light', DESKTOP],
  ['desktop', 'dark', DESKTOP],
  ['phone', 'light', PHONE],
  ['phone', 'dark', PHONE],
] as const)('every page fits a %s in the %s theme, with no axe violation', async (_, colorScheme, device) => {
  const now = Date.now();
  const { service, ids } = await serveTurns([
    [MARKUP, now - 350_000, stalling],
    ['family', now - 7_200_000, stall],
    ['research', now - 3_600_000, longTurn],
    ['work', now - 60_000, (journal) => journal.start().at(2).complete().stop()],
  ]);
  await until(async () => (await service.turns('outcome=timeout')).length === 2);
  const { page, errors } = await tab({ ...device, colorScheme });
  for (const path of ['/', ...ids.map((id) => `/turns/${id}`), '/turns/nothing', '/?since=never']) {
    await page.goto(service.url + path);
    if (/^\/turns\/\w+-/.test(path)) await page.locator('summary').first().click();
    expect({ path, flaws: await flawsOf(page) }).toEqual({ path, flaws: [] });
    expect(await page.locator('main img').count()).toBe(0);
  }
  expect(errors.filter((error) => !/status of 40[04]/.test(error))).toEqual([]);
});

test("times are shown and typed in the reader's zone, not the server's", async () => {
  const day = new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10);
  const { service } = await serveTurns([
    ['early', Date.parse(`${day}T09:35:00Z`), stall],
    ['late', Date.parse(`${day}T15:05:00Z`), stall],
  ]);
  const { page, errors } = await tab({ timezoneId: 'Asia/Kolkata' });
  await page.clock.setFixedTime(`${day}T16:00:00Z`);
  await page.goto(service.url);
  await page.getByRole('row', { name: /15:05:00 early/ }).waitFor();

  for (const [since, upTo] of [
    [`${day} 15:00`, `${day} 15:30`],
    ['15:00', '15:30'],
  ] as const) {
    await page.goto(service.url);
    await page.getByLabel('Since').fill(since);
    await page.getByLabel('Until').fill(upTo);
    await page.getByRole('button', { name: 'Filter' }).click();
    await page.waitForURL(`${service.url}/?since=${day}T09%3A30Z&until=${day}T10%3A00Z#turns`);
    expect(await page.locator('td.group').allInnerTexts()).toEqual(['early']);
    expect(await page.getByLabel('Since').inputValue()).toBe(`${day} 15:00`);
  }
  expect(errors).toEqual([]);
});

test('updates keep the focus, an open row and what is being typed; they pause; and the page says when they fail', async () => {
  const { service, ids } = await serveTurns([['family', Date.now() - 350_000, stalling]], {
    TURNWATCH_PASSWORD: PASSWORD,
  });
  const { page } = await tab({ httpCredentials: { username: '', password: PASSWORD } });
  const anUpdate = async () => {
    const before = await silenceOn(page);
    await until(async () => (await silenceOn(page)) > before);
  };
  await page.goto(service.url);
  await page.getByLabel('Since').fill('90');
  await anUpdate();
  await page.keyboard.type('m');
  expect(await page.getByLabel('Since').inputValue()).toBe('90m');

  await page.goto(`${service.url}/turns/${ids[0]}`);
  await page.locator('.retry summary').press('Enter');
  await anUpdate();
  expect(await focusOf(page)).toContain('Retry 1');
  expect(await page.getByText('turnwatch.retry.hidden').isVisible()).toBe(true);

  await page.getByRole('button', { name: 'Pause updates' }).click();
  const paused = await silenceOn(page);
  await page.waitForTimeout(2500);
  expect(await silenceOn(page)).toBe(paused);
  expect(await page.getByRole('status').innerText()).toContain('Updates are paused');
  await page.getByRole('button', { name: 'Resume updates' }).click();
  await anUpdate();

  await service.stop();
  await page.getByText('turnwatch is not answering. This page is as of').waitFor();
  expect(await flawsOf(page)).toEqual([]);
});

test('the summary for a bug report is copied', async () => {
  const { service, ids } = await serveTurns([['family', Date.now() - 600_000, stall]]);
  const { page } = await tab({ permissions: ['clipboard-read', 'clipboard-write'] });
  await page.goto(`${service.url}/turns/${ids[0]}`);
  await page.getByRole('button', { name: 'Copy the summary' }).click();
  await page.getByRole('button', { name: 'Copied the summary' }).waitFor();
  expect(await page.evaluate('navigator.clipboard.readText()')).toMatch(/^Silent for 600 s.*\n- Outcome: timeout/s);
});

test('with no script, an hour leads to its turn and the cause in two clicks', async () => {
  const { service } = await serveTurns([['family', Date.now() - 7_200_000, stall]]);
  const { page } = await tab({ javaScriptEnabled: false });
  await page.goto(service.url);
  await page.getByRole('link', { name: /1 turn, 1 failure/ }).click();
  await page.getByRole('row', { name: /family timeout/ }).click();
  expect(await page.getByRole('region', { name: 'Diagnosis' }).innerText()).toContain(
    'the connection to the model went silent',
  );
});
