import type { VNode } from 'preact';
import { grouped } from '../../../core/explain/numbers.js';
import { FAILURES, OUTCOMES, type Outcome } from '../../../core/turns/turn.js';
import { HOUR_MS } from '../../../time-units.js';
import { BarChart } from '../bar-chart.js';
import { useLinks, utcMinute } from '../links.js';
import { Icon, Time, toneOfOutcome } from '../marks.js';
import type { Hour } from './hours.js';

function total(hours: Hour[], outcomes: readonly Outcome[]): number {
  return hours.flatMap(({ counts }) => outcomes.map((outcome) => counts[outcome] ?? 0)).reduce((a, b) => a + b, 0);
}

/** `group` is the one that the hours were counted for, if the reader has chosen one. */
export function LastDay({ hours, group }: { hours: Hour[]; group?: string }): VNode {
  const links = useLinks();
  const day = { group, since: utcMinute(hours[0]!.start), match: 'start' };
  const [turns, failures] = [total(hours, OUTCOMES), total(hours, FAILURES)];
  const bars = hours.map((hour) => ({
    start: hour.start,
    end: hour.start + HOUR_MS,
    turns: total([hour], OUTCOMES),
    failures: total([hour], FAILURES),
  }));
  return (
    <section id="last-day" aria-labelledby="last-day-title">
      <div class="heading">
        <h2 id="last-day-title">
          Last 24 hours
          {group && (
            <>
              {' '}
              in <bdi>{group}</bdi>
            </>
          )}
        </h2>
        {turns > 0 && <p class="muted">Choose a bar for its turns, or a × for its failures.</p>}
      </div>
      <div class="card last-day">
        <div class="totals">
          <a href={links.list(day)}>
            <strong>{grouped(turns)}</strong> <span>{turns === 1 ? 'Turn' : 'Turns'}</span>
          </a>
          <a href={links.list({ ...day, outcome: 'failure' })} class={failures > 0 ? 'bad' : undefined}>
            <strong>{grouped(failures)}</strong> <span>{failures === 1 ? 'Failure' : 'Failures'}</span>
          </a>
        </div>
        <ul class="outcomes">
          {OUTCOMES.filter((outcome) => total(hours, [outcome]) > 0).map((outcome) => (
            <li id={`total-${outcome}`}>
              <a href={links.list({ ...day, outcome })}>
                <Icon tone={toneOfOutcome(outcome)} /> {grouped(total(hours, [outcome]))} {outcome}
              </a>
            </li>
          ))}
        </ul>
        <BarChart
          name="Turns and failures by hour"
          bars={bars}
          filter={{ group }}
          labelOf={(time) => <Time at={time} format="clock" />}
        />
      </div>
    </section>
  );
}
