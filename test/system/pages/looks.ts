import { describe, expect, test } from 'vitest';
import { crampedOn, DESKTOP, flawsOf, PHONE } from '../../support/browser.js';
import { everyPage } from './every-page.js';
import { open, tab } from './stage.js';

describe('looks', () => {
  test('the checks find what they look for', async () => {
    const { page } = await tab();
    await page.setContent(`<img src="data:," width="3000" height="10"><button>Small</button>
      <select style="width: 50px; height: 50px"><option>A long choice</option></select>
      <table style="table-layout: fixed; width: 20px"><td>overlapping</td></table>`);
    expect((await flawsOf(page)).join()).toMatch(/image-alt.*scrolls sideways/s);
    expect((await crampedOn(page)).join()).toMatch(
      /too small: .*Small.*cut off: .*A long choice.*spills: .*overlapping/s,
    );
  });

  test.each([
    ['desktop', 'light', DESKTOP],
    ['desktop', 'dark', DESKTOP],
    ['phone', 'light', PHONE],
    ['phone', 'dark', PHONE],
  ] as const)('every page fits a %s in the %s theme, with no axe violation', async (_, colorScheme, device) => {
    const { harness, paths } = await everyPage();
    const { page, url, errors } = await open(harness, '/', { ...device, colorScheme });
    for (const [name, path] of Object.entries(paths)) {
      await page.goto(url + path);
      await page.evaluate(`document.querySelector('details')?.setAttribute('open', '')`);
      const flaws = [...(await flawsOf(page)), ...(device === PHONE ? await crampedOn(page) : [])];
      expect({ name, flaws }).toEqual({ name, flaws: [] });
      expect(await page.locator('main img').count()).toBe(0);
    }
    expect(errors.filter((error) => !/status of 40[049]/.test(error))).toEqual([]);
  });
});
