import { failureWords } from '../explain/failure.js';
import { warningWords } from '../explain/warnings.js';
import { messageCount } from '../messages/entry.js';
import { recordOf, type TurnRecord } from '../turns/record.js';
import { hasFinished } from '../turns/replies.js';
import { silenceOf } from '../turns/silence.js';
import type { Source } from '../turns/source.js';
import { endOf, isFailure, isMissing, isWaiting, underlyingPhase, workFollowed, type Turn } from '../turns/turn.js';
import { mainPhase } from '../turns/wait.js';
import type { TurnBrief } from './incident.js';

export function keyOf({ run }: Pick<Source, 'run'>, { serial }: Turn): string {
  return `${run}/${serial}`;
}

export function placeOf({ key }: TurnBrief): [run: number, serial: number] {
  return key.split('/').map(Number) as [number, number];
}

function wordsOf(record: TurnRecord): TurnBrief['words'] {
  const warnings = Object.fromEntries(record.warnings.map((kind) => [kind, warningWords(kind, record)]));
  return { ...warnings, failure: failureWords(record) ?? undefined };
}

/** `now` is on the run's clock, and `time` is the same moment as a wall time. */
export function briefOf(turn: Turn, source: Source, now: number, time: number, drill: boolean): TurnBrief {
  const seconds = (ms: number): number => Math.round(ms) / 1000;
  const end = endOf(turn);
  const { request, subagentPhase } = turn.wait;
  const phase = end ? turn.wait.phase : mainPhase(turn, now);
  const troubled = end !== undefined && (isFailure(end.outcome) || turn.warnings.length > 0);
  return {
    key: keyOf(source, turn),
    id: turn.id,
    groupId: source.groupId,
    conversation: source.folder,
    nanoclaw: turn.nanoclaw,
    inSession: source.folder.endsWith('/.turnwatch'),
    requeues: turn.rescue?.rules.includes('requeued') === true,
    byTask: turn.startedBy === 'task',
    drill,
    time,
    outcome: end?.outcome ?? 'open',
    cause: end?.cause ?? null,
    detail: end?.detail,
    phase,
    wait: phase === 'subagent' ? underlyingPhase({ phase, subagentPhase }) : phase,
    hook: turn.wait.hook ?? null,
    finalAnswerCame: hasFinished(turn),
    silenceSeconds: seconds(silenceOf(turn, now)),
    secondsLeft: !end && turn.deadline !== undefined && turn.deadline > now ? seconds(turn.deadline - now) : null,
    acknowledged: request?.acknowledged === undefined ? null : request.acknowledged !== null,
    lastFrameSeconds: request?.lastFrame === undefined ? null : seconds(now - request.lastFrame),
    worked: workFollowed(turn.prompt),
    followUpsAtRisk: messageCount(turn.steers.filter((steer) => steer.fate === 'pending' || isWaiting(steer))),
    followUpsMissing: messageCount(turn.steers.filter(isMissing)),
    warnings: turn.warnings.map(({ kind }) => kind),
    words: troubled ? wordsOf(recordOf(turn, now)) : {},
  };
}
