import { join } from 'node:path';
import { expect, test } from 'vitest';
import { totalsIn } from '../../support/exposition.js';
import { Harness, NOON } from '../../support/harness.js';
import { factsOf, rowsOf } from '../../support/recordings.js';

const OPEN_METRICS = 'application/openmetrics-text;version=1.0.0,text/plain;q=0.5';

test('the whole page, for a set of recordings and one turn that is still silent', async () => {
  const harness = new Harness();
  harness.clock.wallMs = NOON + 2 * 3600_000;
  harness.restart();
  for (const name of [
    'full-timeout',
    'full-sse',
    'healthy-tool',
    'subagent',
    'steer-d-fails',
    'sigkill',
    'mcp-required-crash',
  ]) {
    const lines = factsOf(rowsOf(`0.155.1/${name}`)).map((fact) => `${JSON.stringify(fact)}\n`);
    harness.append(join(harness.journals, 'family', `${name}.jsonl`), lines.join(''));
  }
  harness.play(harness.journal({ run: 'open' }).stall());
  await harness.pass(320);
  const page = (await harness.page(OPEN_METRICS))
    .replace(/^(process_(cpu|resident)\w+|turnwatch_store_size_bytes) .*/gm, '$1 N')
    .replace(/(build_info\{version=)"[^"]*"/, '$1"N"');
  await expect(page).toMatchFileSnapshot('../../fixtures/metrics.txt');
});

test('every series of a group exists at zero as soon as its folder does', async () => {
  const harness = new Harness();
  harness.append(join(harness.journals, 'family', 'empty.jsonl'), '');
  await harness.pass(1);
  const seriesIn = (page: string) =>
    page
      .split('\n')
      .flatMap((line) =>
        /group="family"/.test(line) && !/tokens|info|open_incidents/.test(line) ? line.split(' ')[0] : [],
      );
  const before = await harness.page();
  expect(totalsIn(before)).toEqual([]);
  await harness.load((journal) => journal.stall());
  expect(seriesIn(await harness.page())).toEqual(seriesIn(before));
});

test('silence is worked out at the scrape, and the hidden retry shows while the turn is still open', async () => {
  const harness = new Harness();
  harness.play(harness.journal().stall());
  await harness.pass(317);
  harness.clock.advance(100);
  expect(await harness.metric('turn_silence_seconds', { phase: 'model' })).toBeCloseTo(317.1, 5);
  await harness.pass(4);
  for (const name of ['open_turns', 'pending_steers', 'stalls_total']) expect(await harness.metric(name)).toBe(1);
  expect(await harness.metric('retries_total', { cause: 'idle_timeout', hidden: 'true' })).toBe(1);
  await harness.pass(280);
  for (const name of ['turn_silence_seconds', 'open_turns', 'pending_steers'])
    expect(await harness.metric(name)).toBe(0);
  expect(await harness.metric('lost_steers_total')).toBe(1);
  expect(await harness.metric('time_to_first_error_seconds_sum', { source: 'timeout' })).toBe(600);
  expect(await harness.metric('time_to_first_fault_seconds_sum')).toBe(315);
});

test('totals and exemplars survive a restart, and only OpenMetrics has the exemplars', async () => {
  const harness = new Harness();
  await harness.load((journal) => journal.stall());
  const before = totalsIn(await harness.page(OPEN_METRICS));
  harness.restart();
  await harness.pass(1);
  expect(totalsIn(await harness.page(OPEN_METRICS))).toEqual(before);
  expect(before.join('\n')).toContain(`# {trace_id="${harness.records()[0]!.traceId}"} 600 `);
  expect(await harness.page()).not.toContain('trace_id');
  expect(await harness.metric('turns_total', { outcome: 'timeout' })).toBe(1);
});

test('failures in a row are counted until a turn completes, whatever the order of reading', async () => {
  const harness = new Harness();
  for (let turn = 0; turn < 3; turn++) await harness.load((journal) => journal.start().error('auth', true).stop());
  expect(await harness.metric('consecutive_failures')).toBe(3);
  expect(await harness.metric('last_incident_timestamp_seconds', { kind: 'auth' })).toBe(NOON / 1000 + 1);
  await harness.load((journal) => journal.start().complete().at(3600).stop());
  expect(await harness.metric('consecutive_failures')).toBe(3);
  await harness.load((journal) => journal.start().complete());
  expect(await harness.metric('consecutive_failures')).toBe(0);
});

test('a rate limit shows until its window resets', async () => {
  const harness = new Harness();
  await harness.load((journal) =>
    journal.add({ type: 'rate_limit', window: 'primary', usedPercent: 95, resetsAt: NOON / 1000 + 60 }),
  );
  expect(await harness.metric('rate_limit_used_ratio')).toBe(0.95);
  await harness.pass(60);
  expect(await harness.metric('rate_limit_used_ratio')).toBe(0);
});

test('a missing log does not read as healthy', async () => {
  const harness = new Harness();
  harness.play(harness.journal({ log: false }).start().complete());
  await harness.pass(1);
  expect(await harness.metric('codex_log_missing')).toBe(1);
  expect(harness.service.health().warnings).toMatchObject([
    { message: expect.stringContaining("without Codex's log") },
  ]);
});

test('odd group names stay apart and stay text', async () => {
  const harness = new Harness();
  for (const group of ['a,outcome:b', 'say "hi"']) await harness.load((journal) => journal.start().complete(), group);
  expect(await harness.metric('turns_total', { group: 'a,outcome:b' })).toBe(1);
  expect(await harness.metric('turns_total', { group: String.raw`say \"hi\"` })).toBe(1);
});
