import type { Journal } from './journal.js';

/** A task's turn with one of each newer signal: a hook, an acknowledgement, a rescue, and another model's answer. */
export function eventfulTurn(journal: Journal) {
  journal.add({ type: 'frames' });
  journal.add({ type: 'rescue_rules', live: ['retry_waited'], off: [], ackTimeoutMs: 60_000 }).start();
  Object.assign(
    journal.facts.find(({ type }) => type === 'input')!,
    { task: true },
  );
  journal.at(0.5).add({ type: 'acknowledged', thread: journal.thread });
  journal
    .at(2)
    .error('server_error', true)
    .add({ type: 'rescued', kind: 'retry_waited', ...journal.ids });
  journal.at(3).request().at(3.4).add({ type: 'acknowledged', thread: journal.thread }).at(5).tool();
  const hook = { ...journal.ids, hook: 1, event: 'postToolUse' } as const;
  journal
    .at(6)
    .add({ type: 'hook_started', ...hook })
    .at(8)
    .add({ type: 'hook_completed', ...hook, status: 'completed' });
  return journal
    .toolDone()
    .add({ type: 'acknowledged', thread: journal.thread })
    .at(9)
    .add({ type: 'rerouted', ...journal.ids, model: 'gpt-5.2' })
    .at(10)
    .complete()
    .stop();
}
