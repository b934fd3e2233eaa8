import type { VNode } from 'preact';
import { sentence } from '../../../core/explain/wording.js';
import { DIMENSIONS, type Overview } from '../../../core/trends/report.js';
import { summaryOf } from '../../../core/trends/summary.js';
import { COST_NOTE } from '../../../core/trends/words.js';
import type { TypedQuestion } from '../../../outputs/report/report.js';
import type { Health } from '../../../service/health.js';
import { DAY_MS } from '../../../time-units.js';
import { Layout } from '../layout.js';
import { Time } from '../marks.js';
import { Troubles } from '../troubles.js';
import { Charts } from './charts.js';
import { QuestionForm } from './question.js';
import { Breakdown, Headlines, Times } from './tables.js';
import type { Kept } from './to-turns.js';

interface ReportProps {
  typed: TypedQuestion;
  now: number;
  health: Health;
  groups: string[];
  /** For how long turns are kept. */
  keptDays: number;
  overview?: Overview;
  /** Why the question could not be answered. */
  problem?: string;
}

function Answer({ overview, kept, keptDays }: { overview: Overview; kept: Kept; keptDays: number }): VNode {
  const { since, until, total } = overview;
  return (
    <>
      <section id="summary" class="card summary" aria-label="Summary">
        <p class="muted">
          <bdi>{overview.group ?? 'All groups'}</bdi>, from <Time at={since} format="short" /> until{' '}
          <Time at={until} format="short" />
        </p>
        <p>{summaryOf(overview).join(' ')}</p>
      </section>
      {total.turns > 0 && (
        <>
          <Charts overview={overview} kept={kept} />
          <div class="side-by-side">
            <Headlines overview={overview} kept={kept} />
            <Times overview={overview} kept={kept} />
          </div>
          {DIMENSIONS.map((by) => (
            <Breakdown by={by} overview={overview} kept={kept} />
          ))}
          <p class="muted">
            {COST_NOTE}{' '}
            {since < kept.since &&
              `Turns are kept for ${keptDays} days, so a figure leads only to those that are left.`}
          </p>
        </>
      )}
    </>
  );
}

export function ReportPage({ typed, now, health, groups, keptDays, overview, problem }: ReportProps): VNode {
  return (
    <Layout title="Report" current="Report">
      <h1 class="unseen">Report</h1>
      <Troubles health={health} />
      <div class="card question">
        <QuestionForm typed={typed} groups={groups} chosen={overview?.group} />
        {problem && (
          <p class="notice bad" role="alert">
            {sentence(problem)}
          </p>
        )}
      </div>
      {overview && (
        <Answer
          overview={overview}
          keptDays={keptDays}
          kept={{ since: now - keptDays * DAY_MS, group: overview.group ?? undefined }}
        />
      )}
    </Layout>
  );
}
