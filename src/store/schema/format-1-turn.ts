import type { RunState } from '../../core/turns/run.js';
import type { Ending, Fate, Fault, Item, Life, Phase, Scratch, Stall, Steer, Turn } from '../../core/turns/turn.js';
import { safeToolName } from '../../journal/format.js';

// A turn as database format 1 stored it, and what it becomes. `counted` marked what the metrics had added up.

type Counted = { counted?: true };
type OldEnding = Ending & { phase: Phase; presumed?: boolean };
export type OldSteer = Steer & Counted & { outputFollowed?: boolean; fateCounted?: true };

type Unchanged = 'serial' | 'id' | 'kind' | 'group' | 'threadId' | 'parent' | 'nanoclaw' | 'model' | 'codexVersion';
type UnchangedToo = 'logAvailable' | 'timeoutMs' | 'startedAt' | 'start' | 'startup' | 'lastProgress' | 'tokens';
type UnchangedAlso = 'longestSilence' | 'firstOutput' | 'firstError' | 'attempts' | 'gap' | 'truncated';

export interface OldTurn
  extends
    Pick<Turn, Unchanged | UnchangedToo | UnchangedAlso>,
    Pick<Scratch, 'started' | 'interruptAsked' | 'backToModel' | 'lastError' | 'fatal' | 'weight'> {
  sharedId?: string;
  provisional?: boolean;
  prompt: { input?: number; messages: number[]; echoed?: boolean };
  faults: (Fault & Counted & { settled?: boolean })[];
  items: (Item & Counted)[];
  steers: OldSteer[];
  stalls: (Stall & Counted & { beganInTool?: boolean })[];
  ending?: OldEnding;
  end?: OldEnding;
  revived?: boolean;
  counted: { end?: true };
  /** What the notices had said of it. */
  told?: { alerts: string[]; silentSince?: number; outcome?: string; missing?: number };
}

function lifeOf({ end, ending, provisional, steers }: OldTurn): Life {
  const old = end ?? ending;
  if (!old) return { stage: provisional ? 'provisional' : 'running' };
  const { phase: _, presumed, ...kept } = old;
  if (!end) return { stage: 'stopping', ending: kept };
  if (presumed) return { stage: 'vanished', ending: kept };
  return { stage: steers.some(({ fate }) => fate === 'pending') ? 'ended' : 'settled', ending: kept };
}

function phaseOf({ kind, items, attempts, backToModel, prompt, faults, firstOutput }: OldTurn): Phase {
  if (kind === 'startup') return 'startup';
  const open = items.filter((item) => item.end === undefined);
  if (open.some((item) => item.kind === 'approval')) return 'client';
  if (open.some((item) => item.kind === 'compaction')) return 'compaction';
  const attempt = attempts.at(-1);
  if (attempt && attempt.end === undefined) return 'model';
  if (open.length > 0 && !backToModel) return open.some((item) => item.waitsFor) ? 'subagent' : 'tool';
  return prompt.echoed || attempt || faults.length > 0 || firstOutput !== undefined ? 'model' : 'startup';
}

function promptFate({ end, prompt, gap }: OldTurn): Fate {
  if (!end) return 'pending';
  if (end.outcome === 'completed') return 'answered';
  if (prompt.echoed) return 'unanswered';
  return gap ? 'unknown' : 'lost';
}

export function upgradeSteer({ counted, fateCounted, outputFollowed, ...steer }: OldSteer): Steer {
  const undecided = steer.fate === 'pending' || steer.fate === 'rejected';
  return {
    ...steer,
    reply: outputFollowed ? 'output' : undefined,
    refusedBefore: counted && steer.input === undefined && undecided,
    reopened: fateCounted && undecided,
  };
}

/** The turn keeps the verdicts that it had. */
export function upgradeTurn(old: OldTurn): Turn {
  const { sharedId, started, interruptAsked, backToModel, lastError, fatal, weight, counted, end, ending, ...rest } =
    old;
  const { provisional: _provisional, revived: _revived, told: _told, ...kept } = rest;
  const worked = old.items.some(({ kind }) => kind !== 'compaction');
  return {
    ...kept,
    startedBy: 'client',
    deadline: old.parent ? undefined : old.start + old.timeoutMs,
    life: lifeOf(old),
    wait: { phase: (end ?? ending)?.phase ?? phaseOf(old), since: old.lastProgress },
    prompt: {
      ...old.prompt,
      fate: promptFate(old),
      reply: worked ? 'work' : old.firstOutput === undefined ? undefined : 'output',
    },
    // Format 1 does not say which tools ran after a steer, so any of them may have.
    steers: old.steers.map(upgradeSteer).map((steer) => (worked && steer.reply ? { ...steer, reply: 'work' } : steer)),
    faults: old.faults.map(({ counted: told, settled, ...fault }) => ({
      ...fault,
      settledAt: told || settled ? (settled || !end ? fault.at : end.at + 1) : undefined,
    })),
    items: old.items.map(({ counted: told, ...item }) => ({
      ...item,
      name: safeToolName(item.name),
      reopened: told && !end && item.end === undefined ? true : undefined,
    })),
    stalls: old.stalls.map(({ start, end: over, phase, confirmed }) => ({ start, end: over, phase, confirmed })),
    warnings: [],
    rescues: [],
    scratch: {
      wireId: sharedId,
      started,
      interruptAsked,
      backToModel,
      lastError,
      fatal,
      weight,
      revived: counted.end && !end ? true : undefined,
      openItems: old.items.flatMap((item, index) => (item.end === undefined ? index : [])).slice(-128),
    },
  };
}

export function upgradeRunState(old: Omit<RunState, 'format' | 'queue'> & { queue: OldSteer[] }): RunState {
  return { ...old, format: 1, queue: old.queue.map(upgradeSteer) };
}
