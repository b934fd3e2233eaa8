import { expect, test } from 'vitest';
import { Harness, NOON } from '../../support/harness.js';
import { rescuedAndRerouted, withFrames } from '../../support/signals.js';

test('an acknowledgement, a warning and a rescue are each counted, with what came of the rescue', async () => {
  const harness = new Harness();
  harness.play(rescuedAndRerouted(NOON));
  await harness.pass(61);
  expect(await harness.metric('request_unacknowledged_seconds')).toBe(61);
  await harness.pass(5);
  expect(await harness.metric('request_unacknowledged_seconds')).toBe(0);
  expect(await harness.metric('time_to_ack_seconds_sum')).toBe(65);
  expect(await harness.metric('time_to_ack_seconds_bucket', { le: '60' })).toBe(0);
  expect(await harness.metric('warnings_total', { kind: 'rerouted' })).toBe(1);
  expect(await harness.metric('rescues_total', { kind: 'subagent_ignored' })).toBe(1);
  expect(await harness.metric('rescued_turns_total', { kind: 'subagent_ignored', result: 'completed' })).toBe(1);
  expect(await harness.metric('last_incident_timestamp_seconds')).toBe(0);
});

test('a dead request, and the follow-up behind it, show only once rescue has given up', async () => {
  const harness = new Harness();
  const journal = withFrames(NOON).add({ type: 'rescue_rules', live: ['reconnected'], off: [], ackTimeoutMs: 60_000 });
  journal.start().steer([2]).until(130);
  harness.play(journal.add({ type: 'rescue_gave_up', ...journal.ids }).until(150));
  const early = () =>
    Promise.all(
      ['request_unacknowledged_seconds', 'pending_steer_silence_seconds'].map((name) => harness.metric(name)),
    );
  await harness.pass(125);
  expect([...(await early()), await harness.metric('turn_silence_seconds')]).toEqual([0, 0, 125]);
  await harness.pass(10);
  expect(await early()).toEqual([135, 135]);
});

test('a follow-up behind a model that has acknowledged raises no early warning', async () => {
  const harness = new Harness();
  const journal = withFrames(NOON).start();
  harness.play(journal.add({ type: 'acknowledged', thread: journal.thread }).steer([2]).until(150));
  await harness.pass(140);
  expect([await harness.metric('pending_steers'), await harness.metric('pending_steer_silence_seconds')]).toEqual([
    1, 0,
  ]);
});

test('a safety check that holds a turn is no stall of the kind that pages, while it lasts or after', async () => {
  const harness = new Harness();
  const journal = withFrames(NOON).start();
  journal.add({ type: 'acknowledged', thread: journal.thread }).add({ type: 'safety_check', ...journal.ids });
  harness.play(journal.until(320).complete());
  await harness.pass(310);
  expect(await harness.metric('turn_silence_seconds', { phase: 'safety_check' })).toBe(310);
  await harness.pass(15);
  expect(await harness.metric('last_incident_timestamp_seconds', { kind: 'held' })).toBe(NOON / 1000 + 320);
  expect(await harness.metric('last_incident_timestamp_seconds', { kind: 'stall' })).toBe(0);
});

test('a turn that completes without a reply moves the timestamp of that warning', async () => {
  const harness = new Harness();
  const journal = withFrames(NOON).start([1]).at(2);
  harness.play(journal.add({ type: 'turn_completed', ...journal.ids, result: 'completed', cause: 'other' }));
  await harness.pass(3);
  expect(await harness.metric('last_incident_timestamp_seconds', { kind: 'no_reply' })).toBe(NOON / 1000 + 2);
});
