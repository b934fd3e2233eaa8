import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { listFolder, statOf } from '../ingest/folder.js';
import { parseJournalName } from '../journal/names.js';
import type { FactOf } from '../journal/facts.js';
import { parseFact } from '../journal/parse.js';
import { readChunk, START } from '../ingest/reader.js';
import { DAY_MS } from '../time-units.js';
import { namesIn, type Group, type NanoClaw } from './tree.js';

const ACTIVE_WITHIN_MS = DAY_MS;
const SLACK_MS = 60_000;
const SESSIONS_EXAMINED = 20;
const JOURNALS_EXAMINED = 20;
const FACTS_EXAMINED = 400;

export interface Coverage extends Group {
  state: 'idle' | 'watched' | 'unwatched' | 'switched_off';
  /** Whether Codex's log reached the newest journal. Undefined until a turn has run. */
  logArrives?: boolean;
  framesArrive?: boolean;
  /** What rescue last said of its rules in that journal. */
  rescue?: FactOf<'rescue_rules'>;
}

/** What the service knows that the folders do not show. */
export interface Memory {
  /** A group that was found without a shim is still without one after a quiet day. */
  wasBlind(groupId: string): boolean;
  /** When a journal of the group last grew. That journal may since have been deleted. */
  lastHeardAt(groupId: string): number;
}

const NO_MEMORY: Memory = { wasBlind: () => false, lastHeardAt: () => 0 };

function modified(path: string): number {
  return statOf(path)?.mtimeMs ?? 0;
}

/** When Codex last ran for the group, going by what NanoClaw and Codex write. */
function lastActivity(folder: string, heartbeat: number): number {
  const home = join(folder, '.codex-shared');
  const state = listFolder(home)
    .entries.filter(({ name }) => name.startsWith('state_'))
    .slice(0, 20);
  // NanoClaw rewrites config.toml for each query. A task's script moves the heartbeat without running Codex.
  const config = modified(join(home, 'config.toml'));
  const ran = Math.max(config || modified(home) || heartbeat, ...state.map(({ name }) => modified(join(home, name))));
  return Math.max(config, Math.min(heartbeat, ran));
}

function newestJournal(folders: string[]): { path: string; at: number } | undefined {
  return folders
    .flatMap((folder) => {
      // A shim's names begin with the time. An agent's own files must not crowd them out.
      const began = (name: string): number => parseJournalName(name)?.began ?? 0;
      const names = listFolder(folder)
        .entries.map(({ name }) => name)
        .filter(parseJournalName);
      return names
        .sort()
        .sort((a, b) => began(a) - began(b))
        .slice(-JOURNALS_EXAMINED)
        .map((name) => ({ path: join(folder, name), at: modified(join(folder, name)) }));
    })
    .sort((a, b) => b.at - a.at)[0];
}

async function groupCoverage(folder: string, group: Group, ignoreBefore: number, memory: Memory): Promise<Coverage> {
  const sessions: { journals: string; heartbeat: number; at: number }[] = [];
  for (const [index, session] of namesIn(folder).entries()) {
    const journals = `${folder}/${session}/.turnwatch`;
    const heartbeat = modified(`${folder}/${session}/.heartbeat`);
    sessions.push({ journals, heartbeat, at: Math.max(heartbeat, modified(journals)) });
    if (index % 500 === 0) await nextTurn();
  }
  const recent = sessions.sort((a, b) => b.at - a.at).slice(0, SESSIONS_EXAMINED);
  const activeAt = lastActivity(folder, Math.max(0, ...recent.map(({ heartbeat }) => heartbeat)));
  const journal = newestJournal(recent.map(({ journals }) => journals));
  if (activeAt > ignoreBefore && (journal?.at ?? 0) < activeAt - SLACK_MS)
    return { ...group, state: memory.lastHeardAt(group.id) < activeAt - SLACK_MS ? 'unwatched' : 'idle' };
  if (!journal || journal.at < ignoreBefore) return { ...group, state: 'idle' };

  const chunk = readChunk(journal.path, START);
  const facts =
    typeof chunk === 'string' ? [] : chunk.lines.slice(0, FACTS_EXAMINED).flatMap((line) => parseFact(line) ?? []);
  const types = new Set(facts.map(({ type }) => type));
  if (types.has('disabled')) return { ...group, state: 'switched_off' };
  return {
    ...group,
    state: 'watched',
    logArrives: types.has('log') || (types.has('echo') ? false : undefined),
    framesArrive: types.has('frames'),
    rescue: facts.findLast((fact) => fact.type === 'rescue_rules'),
  };
}

/** Whether each Codex group that has been active is writing journals. */
export async function coverageOf(nanoclaw: NanoClaw, now: number, memory: Memory = NO_MEMORY): Promise<Coverage[]> {
  const sessions = statOf(nanoclaw.sessions) ? realpathSync.native(nanoclaw.sessions) : nanoclaw.sessions;
  // What ran before the shim was installed could not have been watched.
  const installedAt = modified(join(nanoclaw.shim, 'shim.js'));
  const coverage: Coverage[] = [];
  for (const group of nanoclaw.groups()) {
    if (!group.usesCodex || /[/\\]|^\./.test(group.id)) continue;
    const ignoreBefore = memory.wasBlind(group.id) ? installedAt : Math.max(installedAt, now - ACTIVE_WITHIN_MS);
    coverage.push(await groupCoverage(join(sessions, group.id), group, ignoreBefore, memory));
  }
  return coverage;
}
