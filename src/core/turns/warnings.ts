import { hasFinished, inputsHeard } from './replies.js';
import { emit, hasEvidence, touch, turnAt, type Run } from './run.js';
import { hasWarning, isOpen, isRunning, workFollowed, type Ending, type Turn, type WarningKind } from './turn.js';

const MAX_NAMES = 16;

/** A turn has each warning once. A repeat only adds to its names. */
export function warn(run: Run, turn: Turn, kind: WarningKind, names: string[] = []): void {
  const known = turn.warnings.find((warning) => warning.kind === kind);
  const warning = known ?? { kind, at: run.state.mono };
  if (names.length > 0) warning.names = [...new Set([...(warning.names ?? []), ...names])].slice(0, MAX_NAMES);
  touch(run, turn);
  if (known) return;
  turn.warnings.push(warning);
  emit(run, turn, { type: 'warned', warning });
}

/** The warnings that only a turn's ending can show. */
export function warnOfEnding(run: Run, turn: Turn, { outcome, detail }: Ending): void {
  if (!hasEvidence(run) || turn.kind === 'startup') return;
  const byCodex = outcome === 'interrupted' && !turn.scratch.interruptAsked;
  const denied = byCodex && turn.items.findLast(({ kind }) => kind === 'review')?.failed;
  if (denied || detail === 'too_many_denials') warn(run, turn, 'review_denied');
  if (turn.parent) return;
  if (outcome === 'completed') {
    const explained = turn.gap || hasWarning(turn, 'hook_blocked') || hasWarning(turn, 'answer_dropped');
    const ignored = inputsHeard(turn).some((input) => input.fate !== 'none' && !workFollowed(input));
    if (ignored && !explained) warn(run, turn, 'no_reply');
  } else if (outcome !== 'interrupted' && outcome !== 'failed' && hasFinished(turn)) warn(run, turn, 'never_closed');
}

/** NanoClaw ends its turn on any thread's completion. What the parent goes on to say then reaches nobody. */
export function clientGaveResult(run: Run): void {
  const turn = turnAt(run, run.state.latest);
  if (!turn || !isRunning(turn) || turn.startedBy === 'codex') return;
  if (![...run.turns.values()].some((other) => other.parent && !isOpen(other))) return;
  for (const input of [turn.prompt, ...turn.steers]) input.dropped = true;
  turn.deadline = undefined;
  warn(run, turn, 'answer_dropped');
}
