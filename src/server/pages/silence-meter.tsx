import type { VNode } from 'preact';
import type { TurnRecord } from '../../core/turns/record.js';
import { waitingFor } from '../../core/explain/waits.js';
import { duration } from '../../core/explain/wording.js';
import { percent, toneOf } from './marks.js';
import { isStalled } from './readings.js';

/**
 * An open turn from its start to the client's timer: first the time that it worked, then its silence. The mark is
 * where that silence becomes a stall. The timer runs from the turn's start, so it can come before the mark.
 */
export function SilenceMeter({ record, stallSeconds }: { record: TurnRecord; stallSeconds: number }): VNode {
  const { durationSeconds: elapsed, silenceSeconds, secondsLeft, phase } = record;
  const worked = Math.max(0, elapsed - silenceSeconds);
  const stallAt = worked + stallSeconds;
  const scale = secondsLeft === null ? Math.max(elapsed, stallAt) : elapsed + secondsLeft;
  const canStall = stallAt <= scale;
  return (
    <div class={`meter ${toneOf(record)}`}>
      <p class="reading">
        <span class="muted">Silent for</span> <strong>{duration(silenceSeconds)}</strong>{' '}
        <span class="muted">{phase && waitingFor({ ...record, phase })}</span>
      </p>
      <svg aria-hidden="true">
        <rect class="groove" y="3" width="100%" height="8" />
        <rect class="worked" y="3" width={percent(worked / scale)} height="8" />
        <rect class="fill" x={percent(worked / scale)} y="3" width={percent((elapsed - worked) / scale)} height="8" />
        {canStall && <line x1={percent(stallAt / scale)} x2={percent(stallAt / scale)} y2="14" />}
      </svg>
      <p class="limits">
        <span>{canStall && `${isStalled(record) ? 'Stalled' : 'Stalls'} at ${duration(stallSeconds)} of silence`}</span>
        {secondsLeft !== null && <span class="left">{duration(secondsLeft)} left on the timer</span>}
      </p>
    </div>
  );
}
