import { History } from '../src/core/turns/history.js';
import { digest, withDashes } from '../src/core/turns/ids.js';
import { endOf, type Turn } from '../src/core/turns/turn.js';
import { Database } from '../src/store/database.js';
import { Groups } from '../src/store/groups.js';
import { createRun } from '../src/store/runs.js';
import { saveTurns, type StoredTurn } from '../src/store/turns.js';
import { Journal } from '../test/support/journal.js';

const SPREAD_MS = 29 * 86_400_000;
const GROUPS = 50;
const TURNS_PER_THREAD = 20;
export const MODELS = ['gpt-5.4', 'gpt-5.5', 'gpt-5.5-mini'];
export const VERSIONS = ['0.138.0', '0.155.1', '0.169.0', '0.177.4'];
export const LARGE_TURN = '00000000-0000-7000-8000-000000005000';

function turnOf(script: (journal: Journal) => Journal): Turn {
  const history = new History('', 300_000);
  for (const fact of script(new Journal()).facts) history.add(fact);
  return history.turns[0]!.turn;
}

export function withToolCalls(journal: Journal, calls: number): Journal {
  for (let call = 1; call <= calls; call++) {
    journal.at(call / 20).tool(`call_${call}`);
    journal.at(call / 20 + 0.02).toolDone(`call_${call}`);
  }
  return journal;
}

/**
 * A store of 50 groups and 29 days, none of it exported. 2% of turns stall, 1% fail to sign in, 1% have a warning, 1%
 * have a second id, 5% are sub-agents' and 10% belong to one of 2,000 tasks. Codex's version changes with time, and
 * the model with the group, so that some pairs of common values never meet.
 */
export class Stock {
  constructor(
    readonly turns: number,
    private readonly began: number = Date.now() - SPREAD_MS,
  ) {}

  timeOf(index: number): number {
    return Math.round(this.began + (index / this.turns) * SPREAD_MS);
  }

  groupOf(index: number): string {
    return `group-${Math.floor(index / TURNS_PER_THREAD) % GROUPS}`;
  }

  /** Like Codex's ids, these begin with their time. */
  idOf(index: number, kind: 'turn' | 'thread' | 'alias' = 'turn'): string {
    return withDashes(this.timeOf(index).toString(16).padStart(12, '0') + digest(kind, index));
  }

  writeTo(data: string): void {
    const good = turnOf((journal) => journal.start().at(1).tool().at(2).toolDone().at(3).complete());
    const stalled = turnOf((journal) => journal.stall());
    const refused = turnOf((journal) => journal.start().error('auth', true).stop());
    const large = turnOf((journal) => withToolCalls(journal.start(), 1666).complete());
    const database = Database.openForWriting(data);
    for (let first = 0; first < this.turns; first += GROUPS * TURNS_PER_THREAD) {
      database.transaction(() => {
        const turns: StoredTurn[] = [];
        for (let thread = first; thread < first + GROUPS * TURNS_PER_THREAD; thread += TURNS_PER_THREAD) {
          const groupId = this.groupOf(thread);
          const run = createRun(database, groupId, String(thread), '');
          new Groups(database).see(groupId, groupId);
          for (let index = thread; index < thread + TURNS_PER_THREAD; index++) {
            const shape = index % 49 === 0 ? stalled : index % 97 === 0 ? refused : good;
            turns.push({ run, groupId, turn: this.turnAt(index, thread, shape) });
          }
          if (thread === 0)
            turns.push({ run, groupId, turn: { ...large, serial: -1, id: LARGE_TURN, startedAt: this.began } });
        }
        saveTurns(database, turns, 0);
      });
    }
    database.close();
  }

  private turnAt(index: number, thread: number, shape: Turn): Turn {
    const group = Math.floor(index / TURNS_PER_THREAD) % GROUPS;
    const ending = endOf(shape)!;
    const rootId = this.idOf(index - 1);
    return {
      ...shape,
      serial: index,
      id: this.idOf(index),
      aliases: index % 101 === 0 ? [this.idOf(index, 'alias')] : undefined,
      threadId: this.idOf(thread, 'thread'),
      parent: index - thread === 7 ? { serial: index - 1, id: rootId, rootId } : undefined,
      startedAt: this.timeOf(index),
      life: { stage: 'settled', ending: { ...ending, at: ending.at + ((index * 7919) % 60_001) } },
      model: MODELS[group % MODELS.length],
      codexVersion: VERSIONS[Math.floor((index / this.turns) * VERSIONS.length)],
      task: index % 10 === 3 ? `task-${group}-${Math.floor(index / 1000) % 40}` : undefined,
      attempts: shape.attempts.map((attempt) => ({ ...attempt, transport: group % 2 ? 'http' : 'websocket' })),
      warnings: index % 103 === 0 ? [{ kind: 'no_reply', at: 0 }] : [],
    };
  }
}
