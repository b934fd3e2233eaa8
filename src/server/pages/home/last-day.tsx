import type { VNode } from 'preact';
import { FAILURES, OUTCOMES, type Outcome } from '../../../core/turns/turn.js';
import { plural } from '../../../core/explain/wording.js';
import { useLinks } from '../links.js';
import { count, Icon, percent, Time, toneOfOutcome } from '../marks.js';
import { HOUR_MS, type Hour } from './hours.js';

/** One failure among a thousand turns must still be seen. */
const LEAST_HEIGHT = 0.05;
/** The room above the tallest bar is for its count of failures. */
const TALLEST = 0.75;
const LABEL_EVERY_HOURS = 4;

function total(hours: Hour[], outcomes: readonly Outcome[]): number {
  return hours.flatMap(({ counts }) => outcomes.map((outcome) => counts[outcome] ?? 0)).reduce((a, b) => a + b, 0);
}

function minuteOf(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16)}Z`;
}

function HourBar({ hour, busiest }: { hour: Hour; busiest: number }): VNode {
  const links = useLinks();
  const turns = total([hour], OUTCOMES);
  const failures = total([hour], FAILURES);
  const { completed = 0, interrupted = 0, open = 0 } = hour.counts;
  const stack = Object.entries({ good: completed, quiet: interrupted, running: open, bad: failures });
  let top = 1;
  const bars = stack.map(([tone, part]) => {
    if (part === 0) return null;
    const height = Math.max(LEAST_HEIGHT, (part / busiest) * TALLEST);
    top -= height;
    return <rect class={tone} y={percent(top)} width="100%" height={percent(height)} />;
  });
  return (
    <a href={links.list({ since: minuteOf(hour.start), until: minuteOf(hour.start + HOUR_MS) })}>
      <span class="tip">
        <Time at={hour.start} format="clock" />: {plural(turns, 'turn')}, {plural(failures, 'failure')}
      </span>
      <svg aria-hidden="true">
        {bars}
        {failures > 0 && (
          <text x="50%" y={percent(top)} dy="-4">
            ×{failures < 100 && <tspan>{failures}</tspan>}
          </text>
        )}
      </svg>
    </a>
  );
}

export function LastDay({ hours }: { hours: Hour[] }): VNode {
  const links = useLinks();
  const since = minuteOf(hours[0]!.start);
  const busiest = Math.max(...hours.map((hour) => total([hour], OUTCOMES)));
  const failures = total(hours, FAILURES);
  return (
    <section id="last-day" aria-labelledby="last-day-title">
      <div class="heading">
        <h2 id="last-day-title">Last 24 hours</h2>
        {busiest > 0 && <p class="muted">Choose an hour to see its turns. × marks failures.</p>}
      </div>
      <div class="card last-day">
        <div class="totals">
          <a href={links.list({ since })}>
            <strong>{count(total(hours, OUTCOMES))}</strong> <span>Turns</span>
          </a>
          <a href={links.list({ since, outcome: 'failure' })} class={failures > 0 ? 'bad' : undefined}>
            <strong>{count(failures)}</strong> <span>Failures</span>
          </a>
        </div>
        <ul class="outcomes">
          {OUTCOMES.filter((outcome) => total(hours, [outcome]) > 0).map((outcome) => (
            <li data-key={outcome}>
              <a href={links.list({ since, outcome })}>
                <Icon tone={toneOfOutcome(outcome)} /> {count(total(hours, [outcome]))} {outcome}
              </a>
            </li>
          ))}
        </ul>
        <div class="chart" role="group" aria-label="Turns and failures by hour">
          {hours.map((hour, index) => (
            <div>
              {total([hour], OUTCOMES) > 0 && <HourBar hour={hour} busiest={busiest} />}
              {index % LABEL_EVERY_HOURS === 1 && (
                <span class="hour" aria-hidden="true">
                  <Time at={hour.start} format="clock" />
                </span>
              )}
            </div>
          ))}
        </div>
      </div>
    </section>
  );
}
