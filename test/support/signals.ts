import { Journal } from './journal.js';

/** A journal whose shim can see acknowledgements. */
export function withFrames(began?: number) {
  return new Journal(began).add({ type: 'frames' });
}

/** A turn with a hook, an act of rescue, a request that is acknowledged after 65 s, and an answer from another model. */
export function rescuedAndRerouted(began?: number) {
  const journal = withFrames(began).start();
  const { thread, ids } = journal;
  const hook = { thread, hook: 1, event: 'stop' } as const;
  journal.at(3).add({ type: 'rescued', kind: 'subagent_ignored', ...ids });
  journal
    .until(65)
    .add({ type: 'acknowledged', thread })
    .add({ type: 'rerouted', ...ids, model: 'gpt-5.4' });
  journal.add({ type: 'hook_started', ...hook }).add({ type: 'hook_completed', ...hook, status: 'completed' });
  return journal.complete().stop();
}
