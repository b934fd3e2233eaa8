import { describe, expect, test } from 'vitest';
import { Harness } from '../../support/harness.js';
import type { Journal } from '../../support/journal.js';
import { factsOf, rowsOf } from '../../support/recordings.js';
import { badKey, follow, open, region, stall } from './stage.js';

async function pageOf(script: (journal: Journal) => unknown) {
  const harness = new Harness();
  const { turn } = await harness.load(script);
  await harness.pass(6);
  return open(harness, `/turns/${turn}`, { permissions: ['clipboard-read', 'clipboard-write'] });
}

describe("a turn's page", () => {
  test("a failure's next step leads to its runbook, and that to an index of them all", async () => {
    const { page, url, errors } = await pageOf(badKey);
    await follow(page, () => page.locator('#next-step').getByRole('link', { name: 'Open the runbook' }).click());
    const target = page.locator('.runbook:has(:target) h2');
    const title = await target.innerText();
    expect(title).toMatch(/credentials/);

    await page.locator('.runbook:has(:target)').getByRole('link', { name: 'All runbooks' }).click();
    const index = page.getByRole('navigation', { name: 'Runbooks' });
    expect(await index.getByRole('link').allInnerTexts()).toEqual(await page.locator('.runbook h2').allInnerTexts());
    await index.getByRole('link', { name: title }).click();
    expect(await target.innerText()).toBe(title);

    await page.goto(url);
    await page.goto(`${url}/runbooks#CodexTurnSilent`);
    expect(await target.innerText()).toMatch(/silent/);
    expect(errors).toEqual([]);
  });

  test.each<[string, (journal: Journal) => unknown]>([
    [
      'an unanswered approval',
      (journal) => journal.start().tool().add({ type: 'client_asked', thread: journal.thread, request: 1 }).until(40),
    ],
    ['a follow-up behind a silence', (journal) => journal.start([11]).until(45).steer([13]).until(150)],
    ['a request with no acknowledgement', (journal) => journal.add({ type: 'frames' }).start([11]).until(70)],
  ])('%s has a next step and a runbook, before it is a stall', async (_, script) => {
    const { page } = await pageOf(script);
    expect(await page.locator('h1 .badge').innerText()).toBe('open');
    expect(await page.locator('#next-step p').innerText()).toMatch(/\w+ .*\./);
    await follow(page, () => page.getByRole('link', { name: 'Open the runbook' }).click());
    expect(await page.locator('.runbook:has(:target)').count()).toBe(1);
  });

  test('the timeout is where the timer fired, the words are explained, and the summary is copied', async () => {
    const { page } = await pageOf(stall);
    expect(await page.locator('.timeout summary .at').innerText()).toMatch(/600 s$/);
    expect(await page.locator('.terms dt').allInnerTexts()).toEqual(['steer', 'lost', 'unanswered', 'hidden retry']);
    await page.getByRole('button', { name: 'Copy the summary' }).click();
    await page.getByRole('button', { name: 'Copied the summary' }).waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toMatch(/^Silent for 600 s.*\n- Outcome: timeout/s);
  });

  test('a sub-agent is one click from its parent', async () => {
    const harness = new Harness();
    const facts = factsOf(rowsOf('0.155.1/subagent')).map((fact) => ({ ...fact, wall: harness.clock.wallMs }));
    harness.append(`${harness.journals}/family/run.jsonl`, facts.map((fact) => `${JSON.stringify(fact)}\n`).join(''));
    await harness.pass(6);
    const child = harness.records().find(({ parentId }) => parentId)!;
    const { page, url } = await open(harness, `/turns/${child.parentId}`);
    await follow(page, () =>
      region(page, 'Sub-agents')
        .getByRole('row', { name: /sub-agent/ })
        .click(),
    );
    expect(page.url()).toBe(`${url}/turns/${child.id}`);
  });
});
