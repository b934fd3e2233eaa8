import { utimesSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Harness, NOON } from '../../support/harness.js';
import { Journal } from '../../support/journal.js';

const HOUR = 3600_000;
const DAY = 24 * HOUR;
const STORIES = {
  completes: (journal: Journal) => journal.start().at(2).complete().stop(),
  fails: (journal: Journal) => journal.start().at(1).error('server_error', true).stop(),
  isRefused: (journal: Journal) => journal.start().at(1).error('auth', true).stop(),
  stalls: (journal: Journal) => journal.stall(),
  retriesQuietly: (journal: Journal) => journal.start().at(1).hiddenRetry().at(4).complete().stop(),
  usesATool: (journal: Journal) => journal.start().tool().at(3).toolDone().complete().stop(),
};
type Story = keyof typeof STORIES;

const limit = (usedPercent: number) =>
  ({ type: 'rate_limit', window: 'primary', usedPercent, resetsAt: (NOON + 5 * DAY) / 1000 }) as const;

/** Old facts in a file that was written just now would be taken for a container whose clock is behind. */
function appendOld(harness: Harness, path: string, lines: string) {
  const written = new Date(NOON - HOUR / 2);
  utimesSync(harness.append(path, lines), written, written);
}

/** Has the service read each journal whole, in the order given. */
async function read(harness: Harness, ...journals: Journal[]) {
  for (const journal of journals) {
    appendOld(harness, harness.pathOf(journal), journal.text());
    await harness.pass(0.5);
  }
}

test('fail, fail, complete, fail is one failure in a row, though the completion is read last', async () => {
  const harness = new Harness();
  const at = (hoursAgo: number, story: Story) => STORIES[story](new Journal(NOON - hoursAgo * HOUR));
  await read(harness, at(4, 'fails'), at(3, 'fails'), at(1, 'fails'));
  expect(await harness.metric('consecutive_failures')).toBe(3);
  harness.restart();
  await read(harness, at(2, 'completes'));
  expect(await harness.metric('consecutive_failures')).toBe(1);
});

test('an older rate limit, version or missing log does not overwrite a newer one', async () => {
  const harness = new Harness();
  const newer = new Journal(NOON - HOUR).add({ type: 'codex', version: '0.177.4' }).add(limit(20));
  const older = new Journal(NOON - 2 * HOUR, { log: false }).add(limit(95));
  older.add({ type: 'input', input: 1, thread: older.thread, via: 'start' }).stop();
  await read(harness, STORIES.completes(newer), older);
  expect(await harness.metric('rate_limit_used_ratio')).toBe(0.2);
  expect(await harness.metric('codex_log_missing')).toBe(0);
  expect((await harness.page()).match(/^turnwatch_codex_info.*/gm)).toEqual([
    'turnwatch_codex_info{group="family",version="0.177.4"} 1',
  ]);
});

test("a group's old rate limit gives way to another group's newer one", async () => {
  const harness = new Harness();
  await harness.load((journal) => journal.add(limit(95)), 'family');
  await harness.load((journal) => journal.add(limit(20)), 'work');
  expect(await harness.metric('rate_limit_used_ratio', { group: 'family' })).toBe(0.2);
});

test('a vanished turn that then completes leaves the gauges as a completed turn does', async () => {
  const harness = new Harness();
  await read(harness, STORIES.fails(new Journal(NOON - HOUR)));
  const gauges = async () => ({
    failures: await harness.metric('consecutive_failures'),
    failed: await harness.metric('last_incident_timestamp_seconds', { kind: 'other_failure' }),
    lost: await harness.metric('last_incident_timestamp_seconds', { kind: 'lost_steer' }),
    completed: await harness.metric('last_completed_timestamp_seconds'),
  });
  const before = await gauges();
  const journal = harness.play(harness.journal().start().steer([3]).at(100).echoSteer().until(120).complete());
  await harness.pass(90);
  expect(await gauges()).toMatchObject({
    failures: 2,
    failed: journal.began / 1000 + 60,
    lost: journal.began / 1000 + 60,
  });
  harness.restart();
  await harness.pass(15);
  expect(await gauges()).toEqual(before);
  await harness.pass(20);
  expect(await gauges()).toEqual({ ...before, failures: 0, completed: journal.began / 1000 + 120 });
  expect(await harness.metric('turns_total')).toBe(2);
});

test('a vanished turn that then fails is one failure, with its real cause', async () => {
  const harness = new Harness();
  const journal = harness.play(harness.journal().start().at(100).error('auth', true).stop());
  await harness.pass(105);
  expect(await harness.metric('consecutive_failures')).toBe(1);
  expect(await harness.metric('last_incident_timestamp_seconds')).toBe(journal.began / 1000 + 100);
  expect(await harness.metric('last_incident_timestamp_seconds', { kind: 'auth' })).toBeGreaterThan(0);
});

test('a hidden retry is an incident only if the client never got an error', async () => {
  const harness = new Harness();
  const hidden = () => harness.metric('last_incident_timestamp_seconds', { kind: 'hidden_retry' });
  await harness.load((journal) => journal.start().hiddenRetry().at(3).error('server_error', true).stop());
  await harness.load((journal) => journal.start().hiddenRetry().at(3).error('server_error', true).request().complete());
  await harness.load(STORIES.stalls);
  expect([await harness.metric('retries_total', { hidden: 'true' }), await hidden()]).toEqual([3, 0]);
  await harness.load(STORIES.retriesQuietly);
  expect(await hidden()).toBeGreaterThan(0);
});

test('what is over a day old counts in the totals, and moves no gauge that a rule takes as it is', async () => {
  const harness = new Harness();
  const withoutLog = new Journal(NOON - 2 * DAY, { log: false }).add(limit(99));
  const brokenOff = new Journal(NOON - 3 * DAY).start().steer([1]).until(400);
  await read(harness, STORIES.completes(withoutLog), brokenOff);
  expect(await harness.metric('turns_total', { outcome: 'completed' })).toBe(1);
  for (const name of [
    'rate_limit_used_ratio',
    'codex_log_missing',
    'turn_silence_seconds',
    'pending_steer_silence_seconds',
  ])
    expect([name, await harness.metric(name)]).toEqual([name, 0]);
});

test('a journal that broke off in a stall hours ago does not page when it is first read', async () => {
  const harness = new Harness();
  await read(harness, new Journal(NOON - 3 * HOUR).start().until(400));
  expect([await harness.metric('open_turns'), await harness.metric('turn_silence_seconds')]).toEqual([1, 0]);
});

test('after the clock has jumped back, a time in the future hides no failure and fires nothing', async () => {
  const harness = new Harness();
  await harness.load(STORIES.isRefused);
  await harness.load(STORIES.completes);
  harness.clock.wallMs -= 10 * DAY;
  const auth = await harness.metric('last_incident_timestamp_seconds', { kind: 'auth' });
  expect(auth * 1000).toBeLessThanOrEqual(harness.clock.wallMs - DAY);
  harness.restart();
  await harness.load(STORIES.fails);
  expect(await harness.metric('consecutive_failures')).toBe(1);
});

test('any interleaving of the same journals gives the same metrics', async () => {
  const script = fc.record({
    story: fc.constantFrom(...(Object.keys(STORIES) as Story[])),
    group: fc.constantFrom('family', 'family', 'work'),
    hoursAgo: fc.constantFrom(1, 2, 3, 4, 30),
    version: fc.constantFrom('0.138.0', '0.169.0'),
    used: fc.integer({ min: 0, max: 100 }),
    log: fc.boolean(),
  });
  const piece = fc.record({ journal: fc.nat(), lines: fc.integer({ min: 1, max: 20 }), restart: fc.boolean() });
  const property = fc.asyncProperty(
    fc.array(script, { minLength: 3, maxLength: 7 }),
    fc.array(piece, { minLength: 5, maxLength: 14 }),
    async (scripts, pieces) => {
      const pageAfter = async (first: typeof pieces, reversed: boolean) => {
        const harness = new Harness({ receivers: [] });
        const files = scripts.map(({ story, group, hoursAgo, version, used, log }, index) => {
          const journal = new Journal(NOON - hoursAgo * HOUR, { run: `run-${index}`, log });
          STORIES[story](journal.add({ type: 'codex', version }).add(limit(used)));
          return { path: harness.pathOf(journal, group), lines: journal.text().split(/(?<=\n)/) };
        });
        const rest = [...files.keys()].map((journal) => ({ journal, lines: Infinity, restart: false }));
        for (const { journal, lines, restart } of [...first, ...(reversed ? rest.reverse() : rest)]) {
          const file = files[journal % files.length]!;
          appendOld(harness, file.path, file.lines.splice(0, lines).join(''));
          if (restart) harness.restart();
          await harness.pass(0.5);
        }
        // Ages are read at the same moment, however long the reading took.
        harness.clock.wallMs = NOON + 60_000;
        const page = await harness.page('application/openmetrics-text');
        harness.stop();
        // An incident is a record of what the operator was told, which does depend on what was known at the time.
        return page.split('\n').filter((line) => line.includes('group="') && !/open_incidents| 0$/.test(line));
      };
      const inOrder = await pageAfter([], false);
      expect(inOrder.join('\n')).toContain('turnwatch_turns_total');
      expect(await pageAfter(pieces, true)).toEqual(inOrder);
    },
  );
  await fc.assert(property, { seed: 9, numRuns: 12, endOnFailure: true });
}, 60_000);
