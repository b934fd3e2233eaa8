import type { VNode } from 'preact';
import type { TurnRecord } from '../../core/turns/record.js';
import { duration, WAITING_FOR } from '../../core/explain/wording.js';
import { percent, toneOf } from './marks.js';

/** An open turn's silence, against the stall threshold and the client's timer. */
export function SilenceMeter({ record, stallSeconds }: { record: TurnRecord; stallSeconds: number }): VNode {
  const { silenceSeconds, turnTimeoutSeconds, phase } = record;
  const marks = [
    { seconds: stallSeconds, name: 'stall' },
    { seconds: turnTimeoutSeconds, name: 'timeout' },
  ].sort((a, b) => a.seconds - b.seconds);
  const scale = marks[1]!.seconds;
  // Each label ends at its mark, but the first needs room on its left and the second on its right.
  const share = marks[0]!.seconds / scale;
  const labelAt = Math.min(share, 0.62);
  return (
    <div class={`meter ${toneOf(record)}`}>
      <p>
        <span class="muted">Silent for</span> <strong>{duration(silenceSeconds)}</strong>{' '}
        <span class="muted">{phase && WAITING_FOR[phase]}</span>
      </p>
      <svg role="img" aria-label={marks.map(({ name, seconds }) => `${name} at ${duration(seconds)}`).join(', ')}>
        <rect class="groove" y="3" width="100%" height="8" rx="4" />
        <rect class="fill" y="3" width={percent(silenceSeconds / scale)} height="8" rx="4" />
        {marks.map(({ name, seconds }, index) => (
          <>
            <line x1={percent(seconds / scale)} x2={percent(seconds / scale)} y2="14" />
            <text
              x={percent(index ? 1 : labelAt)}
              y="28"
              text-anchor={index ? 'end' : share < 0.15 ? 'start' : 'middle'}
            >
              {`${name} ${duration(seconds)}`}
            </text>
          </>
        ))}
      </svg>
    </div>
  );
}
