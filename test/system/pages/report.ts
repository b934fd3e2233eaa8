import { describe, expect, test } from 'vitest';
import { DAY_MS } from '../../../src/time-units.js';
import { Harness } from '../../support/harness.js';
import { badKey, follow, healthy, listed, open, region, stall } from './stage.js';

/** A good turn 40 days ago, which is gone but for its rollup. Then a stall yesterday, and a good turn and a bad key today. */
async function sixWeeks() {
  const harness = new Harness();
  await harness.load(healthy, 'work');
  harness.clock.advance(39 * DAY_MS);
  const stalled = (await harness.load(stall)).turn;
  harness.clock.advance(DAY_MS);
  const good = (await harness.load(healthy, 'work')).turn;
  await harness.pass(5);
  const refused = (await harness.load(badKey, 'work')).turn;
  return { harness, stalled, good, refused };
}

describe('the report', () => {
  test('is one click from the home page, opens with sentences, and its figures lead to their turns', async () => {
    const { harness, stalled, good, refused } = await sixWeeks();
    const { page, errors } = await open(harness);
    await follow(page, () => page.getByRole('link', { name: 'Report' }).click());
    expect(await region(page, 'Summary').innerText()).toMatch(
      /1 of 3 turns that owed an answer gave one \(33\.3%\)\. That is too few/,
    );

    const leadsTo = async (section: string, row: RegExp, link: number) => {
      const links = region(page, section).getByRole('row', { name: row }).getByRole('link');
      await follow(page, () => links.nth(link).click());
      const ids = await listed(page);
      await page.goBack();
      return ids;
    };
    expect(await leadsTo('Against the period before', /^Failures/, 0)).toEqual([refused, stalled]);
    expect(await leadsTo('By group', /^work/, 0)).toEqual([refused, good]);
    expect(await leadsTo('By group', /^work/, 1)).toEqual([refused]);
    expect(await leadsTo('By cause', /^idle_timeout/, 0)).toEqual([stalled]);
    expect(await leadsTo('Where the time goes', /^Whole turn/, 0)).toEqual([stalled, good, refused]);

    await follow(page, () =>
      region(page, /^By day/)
        .locator('.wide a.failures')
        .first()
        .click(),
    );
    expect([await listed(page), errors]).toEqual([[stalled], []]);
  });

  test('a figure whose turns are gone leads nowhere', async () => {
    const { harness } = await sixWeeks();
    const { page } = await open(harness, '/report?since=45d&until=35d');
    expect(await region(page, 'Summary').innerText()).toContain('1 of 1 turn');
    expect(await page.locator('main section a[href]').count()).toBe(0);
  });

  test('takes a group and a typed date, keeps the group for a usual period, and keeps a bad value to be mended', async () => {
    const { harness } = await sixWeeks();
    const { page } = await open(harness, '/report');
    const show = async (since: string) => {
      await page.getByLabel('Since').fill(since);
      await follow(page, () => page.getByRole('button', { name: 'Show' }).click());
    };
    await page.getByLabel('Group', { exact: true }).selectOption('work');
    await show('yesterday');
    expect(await region(page, 'Summary').innerText()).toMatch(/^work, [^]*1 of 2 turns/);
    await follow(page, () => page.getByRole('link', { name: 'Quarter' }).click());
    expect(await region(page, 'Summary').innerText()).toMatch(/^work, [^]*2 of 3 turns/);
    await show('soonish');
    expect([await page.getByRole('alert').innerText(), await page.getByLabel('Since').inputValue()]).toEqual([
      expect.stringContaining('"soonish"'),
      'soonish',
    ]);
  });
});
