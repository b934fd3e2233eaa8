import type { ComponentChildren, VNode } from 'preact';
import type { TurnRecord } from '../../core/turns/record.js';
import { isFailure, type Outcome } from '../../core/turns/turn.js';
import { grouped } from '../../core/explain/numbers.js';
import { originOf, outcomeWord } from '../../core/explain/particulars.js';
import { plural } from '../../core/explain/wording.js';
import { TOLD_WARNINGS } from '../../core/incidents/alerts.js';
import type { State } from '../../core/messages/entry.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../time-units.js';
import { hiddenRetries, isStalled, lacksLog } from './readings.js';

/** How much something should worry the reader. Each tone has a shape as well as a colour. */
export type Tone = 'good' | 'quiet' | 'running' | 'warning' | 'bad';

/** A healthy request is acknowledged in under a second, and must not flash a warning meanwhile. */
const SLOW_ACK_SECONDS = 5;

const SHAPES: Record<Tone, string> = {
  good: 'M3 8.5l3.3 3.3L13 4.8',
  quiet: 'M5.5 4v8M10.5 4v8',
  running: 'M5 3.5v9L12.5 8z',
  warning: 'M8 2.2L14.3 13.3H1.7zM8 6.6v2.6M8 11.2v.1',
  bad: 'M4 4l8 8M12 4l-8 8',
};

export function Icon({ tone }: { tone: Tone }): VNode {
  return (
    <svg class={`icon ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function toneOfOutcome(outcome: Outcome): Tone {
  if (isFailure(outcome)) return 'bad';
  return outcome === 'open' ? 'running' : outcome === 'completed' ? 'good' : 'quiet';
}

export function toneOf(record: TurnRecord): Tone {
  const isUneasy =
    isStalled(record) || (!record.failure && TOLD_WARNINGS.some((kind) => record.warnings.includes(kind)));
  return isUneasy ? 'warning' : toneOfOutcome(record.outcome);
}

export function statusOf(record: TurnRecord): string {
  return isStalled(record) ? 'stalled' : outcomeWord(record);
}

export function Badge({ record }: { record: TurnRecord }): VNode {
  const tone = toneOf(record);
  return (
    <span class={`badge ${tone}`}>
      <Icon tone={tone} />
      {statusOf(record)}
    </span>
  );
}

export function Tag({ tone, children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`tag ${tone ?? 'quiet'}`}>{children}</span>;
}

export function toneOfState(state: State): Tone {
  return state === 'in_turn' ? 'running' : state === 'queued' ? 'warning' : 'bad';
}

/** Where a message that is owed an answer stands, or `count` of them. */
export function StateTag({ state, count }: { state: State; count?: number }): VNode {
  const words = state === 'in_turn' ? 'in a turn' : state;
  return <Tag tone={toneOfState(state)}>{count === undefined ? words : `${grouped(count)} ${words}`}</Tag>;
}

export function HiddenRetriesTag({ record }: { record: TurnRecord }): VNode | null {
  const hidden = hiddenRetries(record);
  if (hidden > 0) return <Tag tone="warning">{plural(hidden, 'hidden retry', 'hidden retries')}</Tag>;
  return lacksLog(record) && record.outcome !== 'open' ? <Tag>no log</Tag> : null;
}

/** Its warnings, whether rescue acted, and whether the request that it waits on is dead. */
export function SignalTags({ record }: { record: TurnRecord }): VNode {
  const isDead =
    record.outcome === 'open' && record.acknowledged === false && record.silenceSeconds >= SLOW_ACK_SECONDS;
  return (
    <>
      {isDead && <Tag tone="warning">unacknowledged</Tag>}
      {record.warnings.map((kind) => (
        <Tag tone="warning">{kind}</Tag>
      ))}
      {record.rescues.length > 0 && <Tag tone="running">{plural(record.rescues.length, 'rescue')}</Tag>}
    </>
  );
}

/** An agent can name a group. `bdi` keeps a right-to-left name from reordering the words around it. */
export function GroupName({ record }: { record: TurnRecord }): VNode {
  const origin = originOf(record);
  return (
    <>
      <bdi>{record.group}</bdi> {origin && <Tag>{origin}</Tag>}
    </>
  );
}

/** In UTC, until the page's script puts it in the reader's zone. */
export function Time({ at, format }: { at: string | number; format: 'clock' | 'day' | 'short' | 'full' }): VNode {
  const iso = new Date(at).toISOString();
  const [date, time] = iso.split('T') as [string, string];
  const short = `${date} ${time.slice(0, 8)}`;
  return (
    <time dateTime={iso} data-format={format}>
      {{ clock: time.slice(0, 5), day: date.slice(5), short, full: `${short} UTC` }[format]}
    </time>
  );
}

/** Copies the text of the element whose id is `of`. It is shown only where the page's script runs. */
export function CopyButton({ of, what }: { of: string; what: string }): VNode {
  return (
    <button type="button" class="small scripted" data-copy={of} data-keep aria-live="polite">
      <span>Copy</span>
      <span class="unseen"> {what}</span>
    </button>
  );
}

/** How long ago something was, in the largest unit that it fills twice. */
export function age(ms: number): string {
  const units = { d: DAY_MS, h: HOUR_MS, min: MINUTE_MS };
  const [unit, length] = Object.entries(units).find(([, size]) => ms >= 2 * size) ?? ['s', 1000];
  return `${Math.floor(Math.max(0, ms) / length)} ${unit}`;
}

/** An SVG length. The content security policy allows no inline style, so bars are placed with attributes. */
export function percent(fraction: number): string {
  return `${Number((Math.min(1, Math.max(0, fraction)) * 100).toFixed(2))}%`;
}
