import { describe, expect, test } from 'vitest';
import { Harness, NOON } from '../support/harness.js';
import { Journal } from '../support/journal.js';

const HOUR = 3600_000;
const kinds = (harness: Harness) => harness.sent.map(({ kind }) => kind);
const HEADLINE = ['follow_up_waiting', 'turn_silent', 'ended'];

test('a container that is killed mid-stall has vanished 60 s after its last heartbeat', async () => {
  const harness = new Harness();
  harness.play(harness.journal().start().until(45).steer([13]).until(315).hiddenRetry().until(400));
  await harness.pass(459);
  expect(harness.records()[0]!.outcome).toBe('open');
  await harness.pass(2);
  expect(harness.records()).toMatchObject([
    { outcome: 'vanished', cause: 'idle_timeout', durationSeconds: 400, steers: [{ fate: 'lost' }] },
  ]);
  expect(kinds(harness)).toEqual(HEADLINE);
  for (const name of ['turns_total', 'lost_steers_total', 'retries_total', 'stalls_total'])
    expect(await harness.metric(name)).toBe(1);
});

test('a frozen container that thaws is corrected, and nothing counts twice', async () => {
  const harness = new Harness();
  harness.play(harness.journal().start().at(1).steer([13]).at(100).echoSteer().until(110).complete());
  await harness.pass(70);
  expect(harness.records()).toMatchObject([{ outcome: 'vanished', steers: [{ fate: 'lost' }] }]);
  harness.restart();
  await harness.pass(35);
  expect(harness.records()).toMatchObject([{ outcome: 'open', steers: [{ fate: 'pending' }] }]);
  await harness.pass(10);
  expect(harness.records()).toMatchObject([{ outcome: 'completed', cause: null, steers: [{ fate: 'answered' }] }]);
  expect(kinds(harness)).toEqual(['ended', 'corrected']);
  for (const name of ['turns_total', 'steers_total', 'lost_steers_total', 'turn_duration_seconds_count'])
    expect(await harness.metric(name)).toBe(1);
});

test('an idle container that is killed is no incident', async () => {
  const harness = new Harness();
  harness.play(harness.journal().start().at(2).complete());
  await harness.pass(200);
  expect([harness.records()[0]!.outcome, harness.sent]).toEqual(['completed', []]);
});

test('a container that is killed just after the stop keeps the outcome that was decided', async () => {
  const harness = new Harness();
  harness.play(harness.journal().start().steer().at(3).error('auth', true).add({ type: 'stop' }));
  await harness.pass(9);
  expect(harness.records()).toMatchObject([{ outcome: 'abandoned', cause: 'auth', steers: [{ fate: 'lost' }] }]);
});

test.each([
  ['stands still', 0],
  ['runs on', 8 * HOUR],
])('a host that sleeps raises no verdict, when its monotonic clock %s', async (_, slept) => {
  const harness = new Harness();
  const journal = harness.journal().start().until(20).complete();
  harness.append(harness.pathOf(journal), journal.text(10));
  await harness.pass(3);
  harness.clock.wallMs += 8 * HOUR;
  harness.clock.monotonicMs += slept;
  await harness.pass(5);
  expect(await harness.metric('turn_silence_seconds')).toBeLessThan(25);
  harness.append(harness.pathOf(journal), journal.text().slice(journal.text(10).length));
  await harness.pass(1);
  expect([harness.records().map(({ outcome }) => outcome), harness.sent]).toEqual([['completed'], []]);
});

describe.each([
  ['ahead', 400 * 24 * HOUR],
  ['back', -3 * HOUR],
])('a clock that is %s', (_, offset) => {
  test("on the host, by a jump, changes neither a stall's figures nor its notices, and prunes nothing", async () => {
    const harness = new Harness();
    await harness.load((journal) => journal.start().complete());
    harness.play(harness.journal().stall());
    await harness.pass(100);
    harness.clock.wallMs += offset;
    await harness.pass(3700);
    expect(harness.records().find(({ failure }) => failure)).toMatchObject({
      outcome: 'timeout',
      durationSeconds: 600,
      timeToFirstFaultSeconds: 315,
    });
    expect(harness.records()).toHaveLength(2);
    expect(harness.sent.map(({ kind, at }) => [kind, Math.round(at - 0.5)])).toEqual([
      ['follow_up_waiting', 120],
      ['turn_silent', 300],
      ['ended', 600],
    ]);
  });

  test("in the container does not move the turn off the host's time", async () => {
    const harness = new Harness();
    await harness.pass(1);
    harness.play(new Journal(harness.clock.wallMs + offset).stall());
    await harness.pass(601);
    expect(Math.abs(Date.parse(harness.records()[0]!.startedAt) - (NOON + 1000))).toBeLessThan(500);
    expect(await harness.metric('last_incident_timestamp_seconds', { kind: 'timeout' })).toBeCloseTo(
      NOON / 1000 + 601,
      0,
    );
    expect(kinds(harness)).toEqual(HEADLINE);
  });
});

test('an old journal that is copied in keeps its own dates', async () => {
  const harness = new Harness();
  await harness.pass(1);
  const journal = new Journal(NOON - 5 * HOUR).start().at(2).complete().stop();
  harness.append(harness.pathOf(journal), journal.text());
  await harness.pass(1);
  expect(harness.records()[0]!.startedAt).toBe('2027-01-02T07:00:00.000Z');
});

test('a start-up is listed only once it drags on, and goes when it succeeds', async () => {
  const harness = new Harness();
  harness.play(
    harness.journal().add({ type: 'startup', step: 'initialize' }).until(20).add({ type: 'startup_done', ok: true }),
  );
  await harness.pass(1);
  expect(harness.records()).toEqual([]);
  harness.restart();
  await harness.pass(9);
  expect(harness.records()).toMatchObject([{ outcome: 'open', phase: 'startup', durationSeconds: 10 }]);
  await harness.pass(11);
  expect([harness.records(), await harness.metric('turns_total')]).toEqual([[], 0]);
});
