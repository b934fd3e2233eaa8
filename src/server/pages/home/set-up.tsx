import type { VNode } from 'preact';
import type { RootStatus } from '../../../ingest/tailer.js';
import { singleQuoted } from '../../../shell.js';
import { Icon, type Tone } from '../marks.js';
import type { HomeView } from './view.js';

const STATES: Record<RootStatus['state'], [Tone, string]> = {
  reading: ['good', 'reading'],
  missing: ['warning', 'does not exist yet'],
  lost: ['bad', 'cannot be read'],
};

const STEPS: [what: string, commands: string][] = [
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

function drillStep(data: string | undefined): (typeof STEPS)[number] {
  return [
    'See a stall now. Real Codex runs against a stand-in with short timers, and needs no account.',
    `turnwatch drill${data ? ` --data ${shellWord(data)}` : ''}`,
  ];
}

function shellWord(text: string): string {
  return /^[\w/.:@%+=,-]+$/.test(text) ? text : singleQuoted(text);
}

export function SetUp({
  health,
  empty,
  data,
}: Pick<HomeView, 'health' | 'empty'> & NonNullable<HomeView['setUp']>): VNode {
  const { watchesBot } = health;
  return (
    <section id="set-up" class="card sheet">
      <h2>{empty ? 'No turns yet' : watchesBot ? 'No turn of a bot yet' : 'No bot is watched'}</h2>
      <p class="muted">
        {watchesBot ? 'The first one will appear here by itself.' : 'This service watches only its own drills.'}
      </p>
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
      {(empty ? [drillStep(data), ...STEPS] : STEPS).map(([what, commands]) => (
        <>
          <p>{what}</p>
          <pre>{commands}</pre>
        </>
      ))}
    </section>
  );
}
