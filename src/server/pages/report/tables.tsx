import type { VNode } from 'preact';
import { grouped } from '../../../core/explain/numbers.js';
import type { Figures } from '../../../core/trends/figures.js';
import { PARTS } from '../../../core/trends/measures.js';
import { periodBefore, type Period } from '../../../core/trends/period.js';
import type { Dimension, Overview, Totals } from '../../../core/trends/report.js';
import { BREAKDOWN_NAMES, COLUMNS, HEADLINES, length, NOTHING, PART_NAMES, share } from '../../../core/trends/words.js';
import type { TypedFilter } from '../../../store/filter.js';
import { ToTurns, type Kept } from './to-turns.js';

const MOST_ROWS = 20;

interface Props {
  overview: Overview;
  kept: Kept;
}

/** The list that shows the turns behind a figure, by the figure's name. */
function filterFor(
  name: string,
  { turns, failures, lostMessages, unansweredMessages }: Figures,
): TypedFilter | undefined {
  const behind: Record<string, [count: number, TypedFilter]> = {
    Turns: [turns, {}],
    Failures: [failures, { outcome: 'failure' }],
    'Messages lost': [Math.min(failures, lostMessages), { outcome: 'failure' }],
    Lost: [Math.min(failures, lostMessages), { outcome: 'failure' }],
    'Messages left unanswered': [Math.min(failures, unansweredMessages), { outcome: 'failure' }],
    '95th': [turns, { sort: 'duration' }],
  };
  const [count, filter] = behind[name] ?? [0];
  return count > 0 ? filter : undefined;
}

function Table({
  id,
  title,
  header,
  children,
}: {
  id: string;
  title: string;
  header: string[];
  children: VNode[];
}): VNode {
  return (
    <section id={id} aria-labelledby={`${id}-title`}>
      <div class="heading">
        <h2 id={`${id}-title`}>{title}</h2>
      </div>
      <table class={`card report ${header.length > 3 ? 'stacking' : ''}`}>
        <thead>
          <tr>
            {header.map((name) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}

export function Headlines({ overview, kept }: Props): VNode {
  const periods: [Period, Totals][] = [
    [overview, overview.total],
    [periodBefore(overview), overview.previous],
  ];
  return (
    <Table id="totals" title="Against the period before" header={['Figure', 'This period', 'Before']}>
      {Object.entries(HEADLINES).map(([name, words]) => (
        <tr>
          <th scope="row">{name}</th>
          {periods.map(([period, totals]) => (
            <td>
              <ToTurns period={period} kept={kept} filter={filterFor(name, totals)}>
                {words(totals)}
              </ToTurns>
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}

export function Times({ overview, kept }: Props): VNode {
  const { total, previous } = overview;
  return (
    <Table
      id="time"
      title="Where the time goes"
      header={['Part', 'Turns', 'Median', '95th', 'Median before', '95th before']}
    >
      {PARTS.filter((part) => total.time[part].turns > 0).map((part) => (
        <tr>
          <th scope="row">{PART_NAMES[part]}</th>
          <td data-name="Turns">{grouped(total.time[part].turns)}</td>
          <td data-name="Median">{length(total.time[part].medianSeconds)}</td>
          <td data-name="95th">
            <ToTurns period={overview} kept={kept} filter={part === 'turn' ? { sort: 'duration' } : undefined}>
              {length(total.time[part].p95Seconds)}
            </ToTurns>
          </td>
          <td data-name="Median before">{length(previous.time[part].medianSeconds)}</td>
          <td data-name="95th before">{length(previous.time[part].p95Seconds)}</td>
        </tr>
      ))}
    </Table>
  );
}

export function Breakdown({ by, overview, kept }: Props & { by: Dimension }): VNode | null {
  const rows = overview.rows[by];
  if (rows.length === 0 || (by === 'group' && overview.group)) return null;
  const name = BREAKDOWN_NAMES[by];
  const cut = rows.length > MOST_ROWS ? `: the worst ${MOST_ROWS} of ${grouped(rows.length)}` : '';
  const title = `By ${by === 'version' ? name : name.toLowerCase()}${cut}`;
  return (
    <Table id={`by-${by}`} title={title} header={[name, ...Object.keys(COLUMNS), 'Failures before', 'Answered before']}>
      {rows.slice(0, MOST_ROWS).map((row) => (
        <tr>
          <th scope="row">
            <bdi>{row.key ?? 'unknown'}</bdi>
          </th>
          {Object.entries(COLUMNS).map(([column, words]) => {
            const filter = row.key === null ? undefined : filterFor(column, row);
            return (
              <td data-name={column}>
                <ToTurns period={overview} kept={kept} filter={filter && { ...filter, [by]: row.key }}>
                  {words(row)}
                </ToTurns>
              </td>
            );
          })}
          <td data-name="Failures before">{row.previous?.turns ? grouped(row.previous.failures) : NOTHING}</td>
          <td data-name="Answered before">{share(row.previous?.answeredShare ?? null)}</td>
        </tr>
      ))}
    </Table>
  );
}
