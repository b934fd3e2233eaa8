import type { VNode } from 'preact';
import type { Overview, Row } from '../../../core/trends/report.js';
import { dollars, length, share } from '../../../core/trends/words.js';
import { DAY_MS } from '../../../time-units.js';
import { BarChart, merged } from '../bar-chart.js';
import { percent } from '../marks.js';
import type { Kept } from './to-turns.js';

const MOST_BARS = 32;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

/** The rollups' days are in UTC, so their names do not follow the reader's zone. */
function dayName(time: number): string {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

interface Measure {
  name: string;
  valueOf(day: Row): number | null;
  words(day: Row): string;
}

const MEASURES: Measure[] = [
  {
    name: 'Not answered',
    valueOf: ({ answeredShare }) => (answeredShare === null ? null : 1 - answeredShare),
    words: ({ answeredShare }) => share(answeredShare === null ? null : 1 - answeredShare),
  },
  {
    name: 'Median turn',
    valueOf: ({ time }) => time.turn.medianSeconds,
    words: ({ time }) => length(time.turn.medianSeconds),
  },
  { name: 'Estimated cost', valueOf: ({ estimatedCostUsd }) => estimatedCostUsd, words: dollars },
];

/** One thin bar a day, from zero to the highest. A day with nothing to show has none. */
function SmallChart({ days, measure }: { days: Row[]; measure: Measure }): VNode {
  const values = days.map((day) => measure.valueOf(day) ?? 0);
  const highest = Math.max(...values);
  const peak = days[values.indexOf(highest)]!;
  const nameOf = (day: Row): string => dayName(Date.parse(day.key!));
  const caption = highest > 0 ? `highest ${measure.words(peak)}, on ${nameOf(peak)}` : 'none';
  return (
    <figure>
      <figcaption>
        <strong>{measure.name}</strong> <span class="muted">{caption}</span>
      </figcaption>
      <svg role="img" aria-label={`${measure.name} by day: ${caption}`}>
        {days.map(
          (day, index) =>
            values[index]! > 0 && (
              <rect
                x={percent(index / days.length)}
                width={percent(0.8 / days.length)}
                y={percent(1 - values[index]! / highest)}
                height={percent(values[index]! / highest)}
              >
                <title>{`${nameOf(day)}: ${measure.words(day)}`}</title>
              </rect>
            ),
        )}
      </svg>
    </figure>
  );
}

export function Charts({ overview: { since, until, rows }, kept }: { overview: Overview; kept: Kept }): VNode {
  const days = rows.day ?? [];
  const bars = days.map(({ key, turns, failures }) => {
    const start = Date.parse(key!);
    return { start: Math.max(since, start), end: Math.min(until, start + DAY_MS), turns, failures };
  });
  return (
    <section id="by-day" aria-labelledby="by-day-title">
      <div class="heading">
        <h2 id="by-day-title">By day, in UTC</h2>
        <p class="muted">Choose a bar for its turns, or a × for its failures.</p>
      </div>
      <div class="card by-day">
        <BarChart
          name="Turns and failures by day"
          bars={merged(bars, MOST_BARS)}
          labelOf={dayName}
          filter={{ group: kept.group }}
          keptSince={kept.since}
        />
        {MEASURES.map((measure) => (
          <SmallChart days={days} measure={measure} />
        ))}
      </div>
    </section>
  );
}
