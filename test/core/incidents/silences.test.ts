import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../../support/files.js';
import type { Journal } from '../../support/journal.js';
import { SCALED, Scene } from '../../support/scenes.js';

async function played(script: (journal: Journal) => unknown, seconds: number) {
  const scene = new Scene();
  scene.begin(script);
  await scene.pass(seconds);
  return scene;
}

test('the headline stall: a warning, the page, how it ended, and the next answer, across restarts', async () => {
  const scene = new Scene({});
  scene.begin((journal) => journal.stall());
  await scene.pass(310);
  scene.restart();
  await scene.pass(300);
  scene.restart();
  await scene.answer();
  expect(scene.timeline).toEqual(['follow_up_waiting 120', 'turn_silent 300', 'ended 600', 'recovered 610 closes']);
  expect(scene.notices).toMatchObject([
    { severity: 'warning', messagesAtRisk: 1 },
    { severity: 'critical', alert: 'CodexTurnSilent', silenceSeconds: 300, secondsLeft: 300 },
    { alert: 'CodexTurnTimedOut', outcome: 'timeout', cause: 'idle_timeout' },
    { severity: 'info', message: expect.stringContaining('It lasted 10 min') },
  ]);
});

test('progress closes a stall, and a turn gets one early warning however often it falls silent', async () => {
  const scene = await played((journal) => journal.start().steer().until(35).output().until(70).complete(), 72);
  expect(scene.timeline).toEqual([
    'follow_up_waiting 12',
    'turn_silent 30',
    'recovered 35 closes',
    'turn_silent 65',
    'ended 70 closes',
  ]);
  expect(scene.notices.map(({ title }) => title).slice(2)).toEqual([
    'family: making progress again',
    'family: a turn has been silent for over 30 s',
    'family: messages were lost or got no answer',
  ]);
});

test('a stall that passes the threshold and ends between two polls is told, in the past tense', async () => {
  const scene = await played((journal) => journal.at(0.1).start().until(30.2).error('idle_timeout', true).stop(), 32);
  expect(scene.notices).toMatchObject([{ kind: 'turn_silent' }, { kind: 'ended', cause: 'idle_timeout' }]);
  expect(scene.notices[0]!.message).toContain('It was silent for 30 s');
  expect(scene.notices[0]!.message).not.toContain('restart');
});

test('a quiet tool is a warning, and a follow-up waiting on it is no news', async () => {
  const scene = await played(
    (journal) => journal.start().tool().steer([3]).until(40).toolDone().echoSteer().complete(),
    42,
  );
  expect(scene.timeline).toEqual(['tool_silent 30', 'ended 40 closes']);
  expect(scene.notices[0]).toMatchObject({ severity: 'warning', alert: 'CodexToolSilent' });
});

test("a sub-agent's stall is told once, as that of the turn that waits for it", async () => {
  const scene = await played((journal) => {
    journal
      .start()
      .add({ type: 'response', thread: journal.thread, tokens: { input: 0, output: 0, cached: 0, reasoning: 0 } });
    journal.add({
      type: 'item_started',
      ...journal.ids,
      item: 'w',
      kind: 'subagent',
      name: 'wait',
      waitsFor: ['child'],
    });
    journal.add({ type: 'turn_started', thread: 'child', turn: 'child-turn' }).until(40).timeOut();
  }, 42);
  expect(scene.timeline).toEqual(['turn_silent 30', 'ended 40']);
  expect(scene.notices[0]!.message).toContain('waiting for a sub-agent');
});

test('in an outage a second turn gets no early warning, but it gets its page, and holds the incident open', async () => {
  const scene = new Scene();
  scene.begin((journal) => journal.start().steer().until(35).output().echoSteer().complete());
  scene.begin((journal) => journal.at(10).start().steer().until(50).output().echoSteer().complete(), 'work');
  await scene.pass(52);
  expect(scene.timeline).toEqual(['follow_up_waiting 12', 'turn_silent 30', 'turn_silent 40', 'ended 50 closes']);
  expect(scene.notices[3]!.title).toBe('family and work: answering again');
});

test('a silent turn that is interrupted closes its incident', async () => {
  const scene = await played(
    (journal) => journal.start().until(32).add({ type: 'verdict', verdict: 'abort' }).stop(),
    34,
  );
  expect(scene.notices[1]).toMatchObject({ title: 'family: the silent turn was interrupted', closes: true });
});

test('a start-up that hangs and then succeeds is closed', async () => {
  const scene = await played((journal) => {
    journal.add({ type: 'startup', step: 'thread' }).until(33);
    journal.add({ type: 'startup_done', ok: true, thread: journal.thread });
  }, 35);
  expect(scene.timeline).toEqual(['turn_silent 30', 'recovered 33 closes']);
});

test('a drill is told each time that it is run, and leaves nothing open', async () => {
  const drills = tempDir();
  const scene = new Scene({ ...SCALED, drills });
  for (let run = 0; run < 2; run++) {
    const journal = scene.journal().start().error('server_error', true).stop();
    scene.append(join(drills, 'drill', `${journal.run}.jsonl`), journal.text());
    await scene.pass(1);
  }
  const drill = { closes: true, message: expect.stringContaining('This is a drill.') };
  expect([scene.notices, scene.service.incidents.open()]).toMatchObject([[drill, drill], []]);
});

test('after an outage of the service, a stall that is still open is told at once, and the rest in one summary', async () => {
  const scene = new Scene();
  scene.stop();
  scene.begin((journal) => journal.start().at(5).error('auth', true).stop());
  scene.begin((journal) => journal.start().tool().until(35).toolDone().complete(), 'recovered');
  scene.begin((journal) => journal.start().complete(), 'healthy');
  scene.begin((journal) => journal.start().until(100), 'stuck');
  await scene.pass(50);
  scene.restart();
  await scene.pass(25);
  expect(scene.sent).toMatchObject([
    { kind: 'turn_silent', group: 'stuck' },
    { kind: 'summary', notices: [{ alert: 'CodexAuthFailing' }, { group: 'recovered', closes: true }] },
  ]);
});
