import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { flawsOf } from '../../support/browser.js';
import { Harness } from '../../support/harness.js';
import { CODEX, serve, turnwatch, until } from '../../support/processes.js';
import { badKey, follow, open, region, stall, tab } from './stage.js';

describe('the home page', () => {
  test('on a default service, the suggested drill shows a stall, and the set-up steps stay', async () => {
    const service = await serve();
    const { page, errors, origins } = await tab();
    await page.goto(service.url);
    await page.getByRole('heading', { name: 'No turns yet' }).waitFor();
    expect(await flawsOf(page)).toEqual([]);
    let loads = 0;
    page.on('load', () => loads++);

    const [, ...suggested] = (await page.getByText('turnwatch drill').innerText()).split(' ');
    const drilling = turnwatch([...suggested, '--codex', CODEX]);
    await until(async () =>
      /stalled.*Stalled at 4\.0 s of silence/s.test(await region(page, 'Open turns').innerText()),
    );
    expect((await drilling).code).toBe(0);
    await region(page, 'Open turns').getByText('No turn is open').waitFor();
    await page.getByRole('row', { name: /drill timeout idle_timeout.*1 hidden retry/ }).waitFor();
    await page.getByRole('heading', { name: 'No bot is watched' }).waitFor();
    expect(await page.locator('#set-up').innerText()).toContain('turnwatch install ~/nanoclaw');
    expect(loads).toBe(0);
    expect(await flawsOf(page)).toEqual([]);

    const [resumed, stalled] = await service.turns();
    await page.keyboard.press('/');
    await page.keyboard.type(stalled!.traceId);
    await page.keyboard.press('Enter');
    await page.waitForURL(`${service.url}/turns/${stalled!.id}`);
    expect(await region(page, 'Diagnosis').innerText()).toMatch(/Codex retried at [\d.]+ s without telling NanoClaw/);
    expect(await page.locator('.steer summary').innerText()).toMatch(/^Steer\s+lost/);
    expect(await page.locator('.retry summary').innerText()).toMatch(/^Retry 1\s+hidden\s+idle_timeout/);
    expect(await page.content()).not.toMatch(/This is a drill|Are you still there/);

    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download OTLP').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toContain(`"traceId":"${stalled!.traceId}"`);
    await page.getByRole('link', { name: /The turn after/ }).click();
    await page.waitForURL(`${service.url}/turns/${resumed!.id}`);
    expect(errors).toEqual([]);
    expect([...origins]).toEqual([service.url]);
  });

  test('the meter of a turn that worked for 250 s and then stalled shows how near the timer is', async () => {
    const harness = new Harness();
    harness.play(harness.journal().start().until(250).output().until(600));
    await harness.pass(573);
    const { page } = await open(harness);
    const [groove, fill] = await Promise.all(
      ['.groove', '.fill'].map(async (part) => (await page.locator(`.meter ${part}`).boundingBox())!),
    );
    expect((fill!.x - groove!.x) / groove!.width).toBeCloseTo(250 / 600, 2);
    expect((fill!.x + fill!.width - groove!.x) / groove!.width).toBeCloseTo(573 / 600, 2);
    expect(await page.locator('.meter').innerText()).toMatch(/Silent for 323 s.*27 s left on the timer/s);
  });

  test('who is waiting comes first, with when each message was sent, and then the open incidents', async () => {
    const harness = new Harness();
    const { turn } = await harness.load(stall);
    await harness.load(badKey, 'work');
    await harness.pass(10);
    const { page, url } = await open(harness);
    expect((await page.locator('h2').allInnerTexts()).slice(0, 2)).toEqual(['Waiting for an answer', 'Open incidents']);
    expect(await region(page, 'Open incidents').innerText()).toMatch(/critical.*credentials/s);
    const lost = region(page, 'Waiting for an answer').getByRole('listitem').filter({ hasText: '#13' });
    expect(await lost.innerText()).toMatch(/family\s+lost.*send it again.*Sent Jan 2, 11:50:45/s);
    await follow(page, () => lost.click());
    expect(page.url()).toBe(`${url}/turns/${turn}`);
  });
});
