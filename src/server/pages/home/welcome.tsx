import type { VNode } from 'preact';
import type { RootStatus } from '../../../ingest/tailer.js';
import type { Health } from '../../../service/health.js';
import { Icon, type Tone } from '../marks.js';

const STATES: Record<RootStatus['state'], [Tone, string]> = {
  reading: ['good', 'reading'],
  missing: ['warning', 'does not exist yet'],
  lost: ['bad', 'cannot be read'],
};

const STEPS: [what: string, commands: string][] = [
  [
    'See a stall now. Real Codex runs against a stand-in, and needs no account. Give it the same --data as this service.',
    'turnwatch drill',
  ],
  [
    'Watch NanoClaw: add the shim, serve that folder, and send the bot a message.',
    'turnwatch install ~/nanoclaw\nturnwatch serve --nanoclaw ~/nanoclaw',
  ],
  [
    'Watch any other client: have it start Codex through the tap, and serve those journals.',
    'turnwatch tap --journals DIR --group NAME -- codex app-server\nturnwatch serve --journals DIR',
  ],
  ['If turns have run and none shows here, find out why.', 'turnwatch doctor'],
];

export function Welcome({ health }: { health: Health }): VNode {
  return (
    <section id="welcome" class="card welcome">
      <h2>No turns yet</h2>
      <p class="muted">The first one will appear here by itself.</p>
      <h3>What is watched</h3>
      <ul class="watched">
        {health.watching.map(({ path, state }) => (
          <li>
            <Icon tone={STATES[state][0]} /> <code>{path}</code> <span class="muted">{STATES[state][1]}</span>
          </li>
        ))}
      </ul>
      {health.groups.length > 0 && <p>Groups: {health.groups.join(', ')}</p>}
      <h3>What to do next</h3>
      {STEPS.map(([what, commands]) => (
        <>
          <p>{what}</p>
          <pre>{commands}</pre>
        </>
      ))}
    </section>
  );
}
