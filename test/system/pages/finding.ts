import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { Harness } from '../../support/harness.js';
import { follow, listed, listen, open, region, slowStartup, stall, tab } from './stage.js';

const OTHER = '7c9e6679-7425-40de-944b-e07fc1f90ae7';

async function search(page: Page, text: string) {
  await page.getByRole('searchbox').fill(text);
  await follow(page, () => page.keyboard.press('Enter'));
}

describe('finding a turn', () => {
  test("a pasted error line leads to its turn, and a thread's id says that it stood for the latest", async () => {
    const harness = new Harness();
    let failed = '';
    const { thread, turn: latest } = await harness.load((journal) => {
      failed = journal.start().at(1).error('server_error', false).turn;
      journal.add({ type: 'turn_completed', ...journal.ids, result: 'failed', cause: 'server_error' });
      journal.at(10).start().complete();
    });
    const { page, url } = await open(harness);
    for (const line of [
      `{"method":"error","params":{"willRetry":false,"threadId":"${thread}","turnId":"${failed}"}}`,
      `request ${OTHER} failed in turn ${failed}`,
    ]) {
      await search(page, line);
      expect(page.url()).toBe(`${url}/turns/${failed}`);
      expect(await page.locator('#stand-in').count()).toBe(0);
    }
    await search(page, thread);
    expect(await page.locator('#Turn-id').innerText()).toBe(latest);
    expect(await page.locator('#stand-in').innerText()).toContain('This is its latest turn');
    await follow(page, () => page.getByRole('link', { name: 'See all its turns' }).click());
    expect(await listed(page)).toEqual([latest, failed]);
  });

  test('an ambiguous prefix shows the newest matches, and how many there are', async () => {
    const harness = new Harness();
    const turns: string[] = [];
    for (let count = 0; count < 8; count++) {
      harness.clock.advance(1_000_000);
      turns.unshift((await harness.load((journal) => stall(Object.assign(journal, { thread: `same-${count}` })))).turn);
    }
    const { page } = await open(harness);
    await search(page, 'same-');
    expect(await listed(page)).toEqual(turns.slice(0, 5));
    expect(await page.locator('main').innerText()).toContain('These are the newest 5 of 8');
    await follow(page, () => page.getByRole('link', { name: 'See them all' }).click());
    expect(await listed(page)).toEqual(turns);
  });

  test('the notice of a stalled start-up leads to what became of it', async () => {
    const harness = new Harness();
    harness.play(slowStartup(harness.journal()));
    await harness.pass(360);
    const [path] = /\/turns\/[\w-]+/.exec(JSON.stringify(harness.sent[0]))!;
    const { page } = await open(harness, path);
    expect(await page.locator('h1').innerText()).toMatch(/family\s+start-up\s+recovered/);
    expect(await region(page, 'Diagnosis').innerText()).toContain('350 s');
  });

  test('a wrong password, address or host name gets a page, with its style sheet', async () => {
    const harness = new Harness();
    const [guarded, unguarded] = [await listen(harness, { password: 'sesame' }), await listen(harness)];
    const { page } = await tab({ httpCredentials: { username: '', password: 'barley' } });
    for (const [address, title] of [
      [guarded, 'The password is missing or wrong'],
      [`${unguarded}/nowhere`, 'No such page'],
      // Chromium takes every name under localhost for loopback, and asks no name server.
      [unguarded.replace('127.0.0.1', 'other.localhost'), 'This host name is not allowed'],
    ] as const) {
      await page.goto(address);
      expect(await page.locator('h1').innerText()).toBe(title);
      expect(await page.evaluate('getComputedStyle(document.body).display')).toBe('flex');
    }
  });
});
