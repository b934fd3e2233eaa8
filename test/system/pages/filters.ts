import { describe, expect, test } from 'vitest';
import { HOUR_MS } from '../../../src/time-units.js';
import { Harness } from '../../support/harness.js';
import { badKey, filter, follow, healthy, listed, open, region, stall } from './stage.js';

/** A stall on 3 January from 02:56 to 03:06 UTC. Then, at noon on the 4th, a good turn and a bad key. */
async function twoDays() {
  const harness = new Harness();
  harness.clock.advance(Date.parse('2027-01-03T03:06:00Z') - harness.clock.wallMs);
  const stalled = (await harness.load(stall, 'Семья')).turn;
  harness.clock.advance(33 * HOUR_MS);
  const good = (await harness.load(healthy, 'work')).turn;
  await harness.pass(5);
  const refused = (await harness.load(badKey, 'work')).turn;
  return { harness, stalled, good, refused };
}

describe('the filters', () => {
  test('after Back, the controls match the list', async () => {
    const { harness, stalled, refused } = await twoDays();
    const { page } = await open(harness);
    await filter(page, { Outcome: 'failure', Since: '7d' });
    await filter(page, { Group: 'work', Outcome: 'completed', Since: '1h' });
    await page.goBack();
    expect(await listed(page)).toEqual([refused, stalled]);
    const values = () =>
      Promise.all(['Group', 'Outcome', 'Since'].map((label) => page.getByLabel(label, { exact: true }).inputValue()));
    expect(await values()).toEqual(['', 'failure', '7d']);

    // Playwright turns off the cache from which browsers bring back a whole page, so its event is sent by hand.
    await page.getByLabel('Group').selectOption('work');
    await page.evaluate(`dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))`);
    expect(await values()).toEqual(['', 'failure', '7d']);
  });

  test('a range holds the whole of its last day, and the turns that reach into it', async () => {
    const { harness, stalled } = await twoDays();
    const { page } = await open(harness);
    for (const [since, until] of [
      ['2027-01-03', '2027-01-03'],
      ['Jan 3 03:00', '03:15'],
    ] as const) {
      await filter(page, { Since: since, Until: until });
      expect(await listed(page)).toEqual([stalled]);
    }
    expect(await page.locator('#scope').innerText()).toBe('1 turn that ran from Jan 3, 03:00:00 until Jan 3, 03:15:00');
  });

  test("dates are understood as people type them, the table's own too, and an ambiguous one is refused", async () => {
    const { harness, stalled, good, refused } = await twoDays();
    const { page, errors } = await open(harness, '/', { locale: 'de-DE', timezoneId: 'Europe/Berlin' });
    const shown = await page.locator(`#turn-${stalled} time`).innerText();
    for (const [since, until, expected] of [
      ['yesterday', 'yesterday', [stalled]],
      ['Jan 3', '', [refused, good, stalled]],
      ['30min', '', [refused, good]],
      [shown, shown, [stalled]],
    ] as const) {
      await filter(page, { Since: since, Until: until });
      expect([since, await listed(page)]).toEqual([since, expected]);
    }
    expect(errors).toEqual([]);
    await filter(page, { Since: '01/02', Until: '' });
    expect(await page.getByRole('alert').innerText()).toContain('could have the day or the month first');
  });

  test("times are shown and typed in the reader's zone, and a link keeps its meaning in another", async () => {
    const { harness, stalled } = await twoDays();
    const { page } = await open(harness, '/', { timezoneId: 'Asia/Kolkata' });
    await page.getByRole('row', { name: /Jan 3, 08:26:00 Семья/ }).waitFor();
    await filter(page, { Since: '2027-01-03 08:00', Until: '08:30' });
    expect(await listed(page)).toEqual([stalled]);

    const { page: elsewhere } = await open(harness, `/${new URL(page.url()).search}`, { timezoneId: 'UTC' });
    expect(await elsewhere.getByLabel('Since').inputValue()).toBe('2027-01-03 02:30');
    await filter(elsewhere, { Outcome: 'timeout' });
    expect(await listed(elsewhere)).toEqual([stalled]);
  });

  test('a name matches in any letter case of any script', async () => {
    const { harness, stalled } = await twoDays();
    const { page } = await open(harness, '/?group=семья');
    expect([await listed(page), await page.getByLabel('Group').inputValue()]).toEqual([[stalled], 'Семья']);
  });

  test('turns are filtered by model and version, sorted by duration, and counted', async () => {
    const { harness, stalled, good, refused } = await twoDays();
    const { page } = await open(harness, '/?limit=2');
    await filter(page, { Model: 'gpt-5.5', 'Codex version': '0.155.1', Order: 'duration' });
    expect([await listed(page), await page.locator('#scope').innerText()]).toEqual([[stalled, good], '3 turns']);
    await follow(page, () => page.getByRole('link', { name: 'Shorter turns' }).click());
    expect(await listed(page)).toEqual([refused]);
    await filter(page, { Warning: 'rerouted' });
    expect(await listed(page)).toEqual([]);
  });

  test('a group has its own chart and totals, and a bar keeps the group', async () => {
    const { harness, good, refused } = await twoDays();
    await harness.load(badKey, 'family');
    const { page } = await open(harness);
    expect(await page.locator('.totals').innerText()).toMatch(/^3\s+Turns\s+2\s+Failures$/);
    await filter(page, { Group: 'work' });
    expect(await region(page, 'Last 24 hours in work').locator('.totals').innerText()).toMatch(/^2\s+Turns\s+1\s/);
    await follow(page, () => page.getByRole('link', { name: /: 2 turns/ }).click());
    expect(await listed(page)).toEqual([refused, good]);
  });

  test("a busy hour's failure mark leads to its failures", async () => {
    const harness = new Harness();
    harness.clock.advance(HOUR_MS / 2);
    const { turn } = await harness.load(stall);
    await harness.load((journal) => {
      for (let count = 0; count < 60; count++) journal.at(count).start().complete();
    });
    const { page } = await open(harness);
    await follow(page, () => page.getByText('×1').filter({ visible: true }).click());
    expect(await listed(page)).toEqual([turn]);
  });

  test('with no script, an hour leads to its turn and the cause in two clicks', async () => {
    const harness = new Harness();
    await harness.load(stall);
    const { page } = await open(harness, '/', { javaScriptEnabled: false });
    await page.getByRole('link', { name: /: 1 turn/ }).click();
    await page.getByRole('row', { name: /family timeout/ }).click();
    expect(await region(page, 'Diagnosis').innerText()).toContain('the connection to the model went silent');
  });
});
