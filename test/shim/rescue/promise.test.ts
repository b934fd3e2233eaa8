import { expect, test } from 'vitest';
import { RESCUE_KINDS } from '../../../src/journal/format.js';
import { answered, broken } from '../../support/promise/judge.js';
import { scheduleOf } from '../../support/promise/schedule.js';
import { STEP_MS } from '../../support/promise/scripted-codex.js';
import { recordsOf } from '../../support/recordings.js';
import { onFakeTimers, runScripted } from '../../support/promise/scripted.js';

const SCHEDULES = Number(process.env.TEST_SCHEDULES ?? 300);
const RECONNECT_SECONDS = (8 * STEP_MS) / 1000;

onFakeTimers();

/** How the service's records differ from what happened. A container that is killed in this process writes on. */
function misrecorded({ messages, facts, journals }: Awaited<ReturnType<typeof runScripted>>): string[] {
  if (messages.some(({ cutBy }) => cutBy === 'kill')) return [];
  const records = journals()
    .flatMap(recordsOf)
    .filter(({ parentId }) => !parentId);
  const count = (type: string) => facts.filter((fact) => fact.type === type).length;
  const begun = facts.filter((fact) => fact.type === 'input' && fact.via === 'start').length - count('turn_resumed');
  const acts = (list: object[], kind: string) => list.filter((act) => 'kind' in act && act.kind === kind).length;
  const rescues = records.flatMap((record) => record.rescues);
  const aborted = messages.some(({ cutBy }) => cutBy === 'abort');
  const deliveredOnce = (numbers: number[]) => numbers.some((number) => messages[number - 1]!.deliveries.length === 1);
  const lost = records.flatMap(({ steers }) => steers).filter(({ fate }) => fate === 'lost');
  return [
    ...(records.filter(({ startupStep }) => !startupStep).length === begun ? [] : ['a turn is not one record']),
    ...RESCUE_KINDS.filter((kind) => acts(rescues, kind) !== acts(facts, kind)).map((kind) => `${kind} is miscounted`),
    ...(!aborted && records.some(({ outcome }) => outcome === 'interrupted')
      ? ['an interrupt is put down to the user']
      : []),
    ...(!aborted && lost.some((steer) => deliveredOnce(steer.messages)) ? ['a follow-up is counted as lost'] : []),
  ];
}

test('with rescue, no turn ends worse, no tool runs twice, and no message is in the history or answered twice', async () => {
  const breaches: string[] = [];
  const acts = new Set<string>();
  let gained = 0;
  for (let seed = 1; seed <= SCHEDULES; seed++) {
    const schedule = scheduleOf(seed, RECONNECT_SECONDS);
    const [on, off] = [await runScripted(schedule), await runScripted(schedule, { rules: [] })];
    breaches.push(...broken(on, off, 0).map((breach) => `seed ${seed}: ${breach}`));
    for (const fact of on.facts) if (fact.type === 'rescued') acts.add(fact.kind);
    breaches.push(...misrecorded(on).map((fault) => `seed ${seed}: ${fault}`));
    gained += Number(answered(on).size > answered(off).size);
  }
  expect(breaches).toEqual([]);
  expect(acts).toEqual(new Set(RESCUE_KINDS));
  expect(gained).toBeGreaterThan(SCHEDULES / 5);
});
