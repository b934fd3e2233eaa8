import type { ComponentChildren, VNode } from 'preact';
import { plural } from '../../core/explain/wording.js';
import type { TypedFilter } from '../../store/filter.js';
import { useLinks, utcMinute } from './links.js';
import { percent } from './marks.js';

/** One turn beside a thousand must still be seen. */
const LEAST_HEIGHT = 0.05;
/** As many as leave each wide enough for a finger on the narrowest phone. */
const MOST_BARS_ON_A_PHONE = 6;
const MOST_LABELS = 6;

/** The turns that began in a stretch of time. */
export interface Bar {
  start: number;
  end: number;
  turns: number;
  failures: number;
}

interface ChartProps {
  /** Oldest first, with no gaps. */
  bars: Bar[];
  /** What the chart shows, for a screen reader. */
  name: string;
  /** Names the time at which a bar starts. */
  labelOf: (time: number) => ComponentChildren;
  /** What the counts are limited to, such as a group. The links keep it. */
  filter?: TypedFilter;
  /** The turns from before this are gone, so their bars lead nowhere. */
  keptSince?: number;
}

/** With neighbours joined, so that there are no more than `most`. */
export function merged(bars: Bar[], most: number): Bar[] {
  const size = Math.ceil(bars.length / most);
  return Array.from({ length: Math.ceil(bars.length / size) }, (_, index) =>
    bars.slice(index * size, (index + 1) * size).reduce((first, next) => ({
      start: first.start,
      end: next.end,
      turns: first.turns + next.turns,
      failures: first.failures + next.failures,
    })),
  );
}

function Bars({
  bars,
  labelOf,
  filter,
  keptSince = 0,
  width,
}: Omit<ChartProps, 'name'> & { width: 'wide' | 'narrow' }): VNode {
  const links = useLinks();
  const busiest = Math.max(...bars.map(({ turns }) => turns));
  const labelEvery = Math.ceil(bars.length / MOST_LABELS);
  return (
    <div class={`bars ${width}`}>
      {bars.map(({ start, end, turns, failures }, index) => {
        const period = { ...filter, since: utcMinute(start), until: utcMinute(end), match: 'start' };
        const toTurns = (more: TypedFilter = {}): string | undefined =>
          end > keptSince ? links.list({ ...period, ...more }) : undefined;
        const height = Math.max(LEAST_HEIGHT, turns / busiest);
        return (
          <div class={index < bars.length / 2 ? undefined : 'late'}>
            {turns > 0 && (
              <a class="bar" href={toTurns()}>
                <span class="tip">
                  From {labelOf(start)}: {plural(turns, 'turn')}
                </span>
                <svg aria-hidden="true">
                  <rect y={percent(1 - height)} width="100%" height={percent(height)} />
                </svg>
              </a>
            )}
            {failures > 0 && (
              <a class="failures bad" href={toTurns({ outcome: 'failure' })}>
                <span class="tip">
                  From {labelOf(start)}: {plural(failures, 'failure')}
                </span>
                <span aria-hidden="true">×{failures < 100 ? failures : '99+'}</span>
              </a>
            )}
            {index % labelEvery === 0 && (
              <span class="when" aria-hidden="true">
                {labelOf(start)}
              </span>
            )}
          </div>
        );
      })}
    </div>
  );
}

/** Each bar leads to its turns, and the mark below it to its failures. Where room is short, neighbours are merged. */
export function BarChart({ name, ...props }: ChartProps): VNode {
  return (
    <div class="chart" role="group" aria-label={name}>
      <Bars {...props} width="wide" />
      <Bars {...props} width="narrow" bars={merged(props.bars, MOST_BARS_ON_A_PHONE)} />
    </div>
  );
}
