import type { VNode } from 'preact';
import type { SpanRole } from '../../../outputs/tracing/draft.js';
import { percent } from '../marks.js';
import type { Axis } from './axis.js';

/** A span of a millisecond must still be seen. */
const LEAST_WIDTH = 0.004;

const DIAMOND = 'M0-6.5L6.5 0 0 6.5-6.5 0z';
const DOT = 'M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0';
const CROSS = 'M-6-3.5L-3.5-6 0-2.5 3.5-6 6-3.5 2.5 0 6 3.5 3.5 6 0 2.5-3.5 6-6 3.5-2.5 0z';
const STOP = 'M-2-8h4v16h-4z';

export interface BarProps {
  kind: SpanRole | 'blind' | 'fold';
  start: number;
  end: number;
  failed?: boolean;
  axis: Axis;
}

function Marker({ place, shape, name }: { place: number; shape?: string; name: string }): VNode | null {
  if (!shape || place < 0 || place > 1) return null;
  return (
    <svg x={percent(place)} y="50%">
      <path class={name} d={shape} />
    </svg>
  );
}

/** Kinds differ in shape, so that none is told by its colour alone. */
export function Bar({ kind, start, end, failed, axis }: BarProps): VNode {
  const [from, to] = [axis.place(start), axis.place(end)];
  const left = Math.min(Math.max(0, from), 1 - LEAST_WIDTH);
  const width = Math.max(LEAST_WIDTH, Math.min(1, to) - left);
  const isLine = kind === 'steer' || kind === 'timeout' || kind === 'fold';
  return (
    <svg class="track" aria-hidden="true">
      {isLine ? (
        <line x1={percent(left)} x2={percent(left + width)} y1="50%" y2="50%" />
      ) : (
        <rect x={percent(left)} width={percent(width)} y="4" height="12" rx="3" />
      )}
      <Marker
        name="began"
        place={from}
        shape={kind === 'retry' ? DIAMOND : kind === 'steer' || kind === 'rescue' ? DOT : undefined}
      />
      <Marker name="ended" place={to} shape={kind === 'timeout' ? STOP : failed ? CROSS : undefined} />
    </svg>
  );
}
