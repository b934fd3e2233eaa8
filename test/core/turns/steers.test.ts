import { describe, expect, test } from 'vitest';
import { Script } from '../../support/script.js';

const started = () => new Script().start();
const queued = (script: Script, followUp: number) => script.add('follow_up', { followUp, messages: [followUp] });
const refused = (script: Script, followUp?: number) =>
  script.add('input', { input: 2, via: 'steer', followUp }).add('input_rejected', { input: 2, cause: 'other' });
const fates = (script: Script) => script.record.steers.map(({ messages, fate }) => `${messages.join()} ${fate}`);

test('of two follow-ups in memory, the one that is sent or held is found by its number', () => {
  const script = queued(queued(started(), 2), 3).add('follow_up_held', { followUp: 3 });
  script.add('input', { input: 5, via: 'steer', followUp: 2 }).add('echo', { input: 5 }).stop();
  expect(fates(script)).toEqual(['3 requeued', '2 unanswered']);
  expect(fates(queued(queued(started(), 2), 3).add('follow_up_held', { followUp: 3 }).stop())).toEqual([
    '2 lost',
    '3 requeued',
  ]);
});

test('a follow-up in memory does not outlive a turn that failed', () => {
  expect(fates(queued(started(), 2).complete('failed'))).toEqual(['2 lost']);
});

test('a steer that was echoed has its fate as the turn ends, and a late refusal does not change it', () => {
  const script = started().add('input', { input: 2, via: 'steer' }).add('echo', { input: 2 }).say().complete();
  expect(fates(script)).toEqual([' answered']);
  expect(fates(script.add('input_rejected', { input: 2, cause: 'other' }))).toEqual([' answered']);
});

describe('a turn/start into a running turn', () => {
  const sent = () => started().add('input', { input: 2, via: 'start' });

  test('counts as a steer once, when it is echoed', () => {
    expect(sent().eventsOf('steer_sent')).toHaveLength(0);
    expect(sent().add('echo', { input: 2 }).eventsOf('steer_sent')).toHaveLength(1);
  });

  test.each<[string, Script]>([
    ['Codex took it into the old turn', sent().add('input_accepted', { input: 2 })],
    ['it was a turn/steer', started().add('input', { input: 2, via: 'steer' })],
    ['it was answered', sent().add('echo', { input: 2 }).say()],
  ])('is not the prompt of the next turn if %s', (_, script) => {
    const [first, second] = script.complete().add('turn_started', { turn: 'B' }).records;
    expect([first!.steers.length, second!.startedBy]).toEqual([1, 'codex']);
  });
});

test('a turn that comes back has its steers as they were before it vanished', () => {
  const steersOf = (script: Script) => [script.record.steers, script.clock('vanished').record.steers];
  for (const script of [refused(started()), refused(queued(started(), 2), 2), queued(started().steer(), 3)]) {
    const [before, after] = steersOf(script);
    expect(after).toEqual(before);
  }
});

test('the follow-ups that wait between turns are bounded', () => {
  const script = new Script();
  for (let followUp = 0; followUp < 1002; followUp++) queued(script, followUp);
  expect([script.run.state.queue.length, script.run.refused]).toEqual([1000, 2]);
});
