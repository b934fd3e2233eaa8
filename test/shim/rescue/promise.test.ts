import { expect, test } from 'vitest';
import { RESCUE_KINDS } from '../../../src/journal/format.js';
import { answered, broken } from '../../support/promise/judge.js';
import { scheduleOf } from '../../support/promise/schedule.js';
import { STEP_MS } from '../../support/promise/scripted-codex.js';
import { onFakeTimers, runScripted } from '../../support/promise/scripted.js';

const SCHEDULES = Number(process.env.TEST_SCHEDULES ?? 300);
const RECONNECT_SECONDS = (8 * STEP_MS) / 1000;

onFakeTimers();

test('with rescue, no turn ends worse, no tool runs twice, and no message is in the history or answered twice', async () => {
  const breaches: string[] = [];
  const acts = new Set<string>();
  let gained = 0;
  for (let seed = 1; seed <= SCHEDULES; seed++) {
    const schedule = scheduleOf(seed, RECONNECT_SECONDS);
    const [on, off] = [await runScripted(schedule), await runScripted(schedule, { rules: [] })];
    breaches.push(...broken(on, off, 0).map((breach) => `seed ${seed}: ${breach}`));
    for (const fact of on.facts) if (fact.type === 'rescued') acts.add(fact.kind);
    gained += Number(answered(on).size > answered(off).size);
  }
  expect(breaches).toEqual([]);
  expect(acts).toEqual(new Set(RESCUE_KINDS));
  expect(gained).toBeGreaterThan(SCHEDULES / 5);
});
