import { describe, expect, test } from 'vitest';
import { activityOf, deliveriesOf, taskTurnOf } from '../../../src/core/messages/deliveries.js';
import { sendAgainAmong } from '../../../src/core/messages/send-again.js';
import { Script } from '../../support/script.js';

const numbered = () => new Script().add('prompt', { messages: [1] });
const started = () => numbered().start();
const task = (script = new Script(), input = 1) => script.ask(input, 'A', { task: true });
const startingUp = (script: Script) => script.add('startup', { step: 'thread', request: 1 });
const cameUp = (script: Script) => startingUp(script).add('startup_done', { ok: true, request: 1 });
const afterATurn = () => new Script().start(9, 'Z').complete('completed', { turn: 'Z' });
const blocked = (script: Script) =>
  script.add('hook_completed', { hook: 1, event: 'userPromptSubmit', status: 'blocked' });
const interrupted = (script: Script) => script.add('interrupt').complete('interrupted');
const refused = (script: Script, followUp?: number) =>
  script.add('input', { input: 2, via: 'steer', followUp }).add('input_rejected', { input: 2, cause: 'other' });

const deliveries = (script: Script, inSession = true) =>
  script.turns.flatMap((turn) => deliveriesOf(turn, 7, inSession));

test.each<[string, Script, string[]]>([
  ['a running turn', started().steer(), ['open', 'open']],
  ['an answer, and then an interrupt', interrupted(started().say('final_answer')), ['answered']],
  ['an answer', started().say().complete(), ['answered']],
  ['an interrupt after a stall that recovered', interrupted(started().wait(400).output()), ['dismissed']],
  ['an interrupt after a retry that worked', interrupted(started().fail().request().wait(2).output()), ['dismissed']],
  ['an interrupt of a turn with another warning', interrupted(started().add('rerouted')), ['dismissed']],
  ["the reviewer's interrupt", started().complete('interrupted', { detail: 'too_many_denials' }), ['unanswered']],
  [
    'a refused steer that the client holds',
    refused(started().add('follow_up', { followUp: 2, messages: [2] }), 2),
    ['open', 'open'],
  ],
  ['a blocked prompt', blocked(numbered().ask()).stop(), ['blocked']],
  ['a blocked steer', blocked(started().steer()).complete(), ['unanswered', 'blocked']],
  [
    'a steer behind a blocked prompt, in a turn that died',
    blocked(numbered().ask().steer()).stop(),
    ['blocked', 'lost'],
  ],
  [
    'a follow-up that never left the client, behind a blocked prompt',
    blocked(numbered().ask())
      .add('follow_up', { followUp: 2, messages: [2] })
      .complete()
      .stop(),
    ['blocked', 'lost'],
  ],
  ['a lost prompt with no hook', numbered().ask().stop(), ['lost']],
])('what became of the messages in %s', (_, script, results) => {
  expect(deliveries(script).map(({ result }) => result)).toEqual(results);
});

test.each<[string, Script, string[]]>([
  ['a prompt and a steer', new Script().start().add('input', { input: 2, via: 'steer' }), ['7.1.0', '7.1.1']],
  ['a refused steer, which is sent again as a turn', refused(new Script().start()), ['7.1.0']],
  ["a task's prompt, unlike a steer into its turn", task().add('input', { input: 2, via: 'steer' }), ['7.1.1']],
  ['a compaction', new Script().ask(1, 'A', { promptless: 'compaction' }), []],
  ['a start-up', startingUp(new Script()).stop(), []],
  ["a sub-agent's prompt", new Script().start().awaitSubagent(), ['7.1.0']],
])('without numbers, the messages in %s', (_, script, ids) => {
  expect(deliveries(script, false).map(({ id }) => id)).toEqual(ids);
  expect(deliveries(script, true)).toEqual([]);
});

test.each<[string, Script, boolean[]]>([
  ['the first turn, but not its follow-up', started().steer(), [true, false]],
  [
    'a turn straight after a start-up',
    cameUp(afterATurn())
      .add('prompt', { messages: [1] })
      .start(),
    [true],
  ],
  ['a start-up', startingUp(afterATurn().add('prompt', { messages: [1] })), [true]],
  [
    'no later turn',
    afterATurn()
      .add('prompt', { messages: [1] })
      .start(),
    [false],
  ],
  ['nor one long after a start-up', cameUp(numbered()).wait(2).start(), [false]],
])('NanoClaw delivers again after a kill: %s', (_, script, unfinished) => {
  expect(deliveries(script).map((delivery) => delivery.unfinished)).toEqual(unfinished);
});

test("another client's message is never delivered again, and is dated by when it was sent", () => {
  const script = new Script().start().wait(5).add('input', { input: 2, via: 'steer' }).clock('vanished');
  const [prompt, steer] = deliveries(script, false);
  expect(prompt).toMatchObject({ killed: true, unfinished: false, followUp: false });
  expect(steer).toMatchObject({ followUp: true, at: prompt!.at + 5000 });
  expect(sendAgainAmong(script.turns).get(script.turns[0]!)).toMatchObject([
    { messages: [], advice: 'ask_again' },
    { messages: [], advice: 'resend' },
  ]);
});

test.each<[string, Script, (boolean | undefined)[]]>([
  ['an open turn', started(), [undefined]],
  ['one that is running a command', started().command(), [false]],
  ['one that has spoken, and has not ended', started().say(), [false]],
  ['one that did nothing', started().stop(), [undefined]],
  ['one that spoke and failed', started().say('commentary').stop(), [false]],
  ['an answer, with a lost steer', started().say().steer().complete(), [true]],
  ["a task's answer", task().say().complete(), [false]],
  ["an answered steer in a task's turn", task().steer().add('echo', { input: 2 }).say().complete(), [true]],
  [
    "a sub-agent's answer",
    started().awaitSubagent().add('message', { thread: 'S', turn: 'SA', phase: 'final_answer' }).stop(),
    [false, undefined],
  ],
])('%s counts for earlier messages as an answer, as work or not at all', (_, script, answered) => {
  expect(script.turns.map((turn) => activityOf(turn)?.answered)).toEqual(answered);
});

describe("a task's turn", () => {
  const failed = (script: Script) => [...script.run.changed].map((turn) => taskTurnOf(turn, 7)?.failed);
  const forTask = () => new Script().add('prompt', { messages: [], task: true });

  test.each<[string, Script, (boolean | null | undefined)[]]>([
    ['is undecided while it runs', task(), [null]],
    ['and if it is interrupted', interrupted(task()), [null]],
    ['and if NanoClaw will run it again', task().clock('vanished'), [null]],
    ['has failed if it is killed later in a query', task(afterATurn()).clock('vanished'), [undefined, true]],
    ['has failed if a hook blocks it', blocked(task()).complete(), [true]],
    ['has not if it completes', task().complete(), [false]],
    ['is not its sub-agent', task().awaitSubagent().stop(), [true, undefined]],
    ['is no start-up that went well', cameUp(forTask()), [undefined]],
    ['however slowly', startingUp(forTask()).wait(400).add('startup_done', { ok: true, request: 1 }), [undefined]],
  ])('%s', (_, script, expected) => expect(failed(script)).toEqual(expected));
});
