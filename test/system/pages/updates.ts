import { describe, expect, test } from 'vitest';
import { flawsOf } from '../../support/browser.js';
import { Harness } from '../../support/harness.js';
import { healthy, listen, open, tab } from './stage.js';

const PASSWORD = 'open sesame';

describe('updates', () => {
  test('a new group reaches the filter, and what the reader has chosen and typed stays', async () => {
    const harness = new Harness();
    await harness.load(healthy, 'work');
    const { page } = await open(harness);
    await page.getByLabel('Group').selectOption('work');
    await page.getByLabel('Until').fill('3pm');
    await page.getByLabel('Since').fill('90');
    await harness.load(healthy, 'family');
    await page.getByRole('option', { name: 'family' }).waitFor({ state: 'attached' });
    await page.keyboard.type('m');
    const values = await Promise.all(['Group', 'Since', 'Until'].map((label) => page.getByLabel(label).inputValue()));
    expect(values).toEqual(['work', '90m', '3pm']);
  });

  test('they keep the focus and an open row; they pause; and the page says when they fail', async () => {
    const harness = new Harness();
    const { turn } = harness.play(harness.journal().stall());
    await harness.pass(350);
    const url = await listen(harness, { password: PASSWORD });
    const { page } = await tab({ httpCredentials: { username: '', password: PASSWORD } });
    await page.clock.install();
    await page.goto(`${url}/turns/${turn}`);
    const headline = page.locator('.headline');

    await page.locator('.retry summary').press('Enter');
    await harness.pass(10);
    await headline.getByText('Silent for 360 s').waitFor();
    expect(await page.evaluate('document.activeElement.textContent')).toContain('Retry 1');
    expect(await page.getByText('turnwatch.retry.hidden').isVisible()).toBe(true);

    await page.getByRole('button', { name: 'Pause updates' }).click();
    await harness.pass(10);
    let requests = 0;
    page.on('request', () => requests++);
    await page.clock.runFor(30_000);
    expect(await page.getByRole('status').innerText()).toContain('Updates are paused');
    expect([requests, await headline.innerText()]).toEqual([0, expect.stringContaining('360 s')]);
    await page.getByRole('button', { name: 'Resume updates' }).click();
    await headline.getByText('Silent for 370 s').waitFor();

    await page.context().setOffline(true);
    await page.getByText('turnwatch is not answering. This page is as of').waitFor();
    expect(await flawsOf(page)).toEqual([]);
  });
});
