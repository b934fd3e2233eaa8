import type { VNode } from 'preact';
import { particularsOf } from '../../../core/explain/particulars.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { useLinks } from '../links.js';
import { Badge, CopyButton, Time } from '../marks.js';
import { bugReport } from './bug-report.js';
import type { TurnView } from './view.js';

function Neighbour({ side, record }: { side: 'before' | 'after'; record?: TurnRecord }): VNode {
  const links = useLinks();
  if (!record) return <p class="card neighbour muted">No turn {side} this one</p>;
  return (
    <a class="card neighbour" rel={side === 'before' ? 'prev' : 'next'} href={links.turn(record.id)}>
      <strong>The turn {side}</strong> <Time at={record.startedAt} format="short" /> <Badge record={record} />
    </a>
  );
}

export function Thread({ record, before, after }: Pick<TurnView, 'record' | 'before' | 'after'>): VNode | null {
  const links = useLinks();
  if (record.threadId === null) return null;
  return (
    <nav id="thread" aria-labelledby="thread-title">
      <div class="heading">
        <h2 id="thread-title">On this thread</h2>
        <a href={links.list({ id: record.threadId })}>All its turns</a>
      </div>
      <div class="pair">
        <Neighbour side="before" record={before} />
        <Neighbour side="after" record={after} />
      </div>
    </nav>
  );
}

function Details({ record }: { record: TurnRecord }): VNode {
  const ids = { Turn: record.id, Trace: record.traceId, Thread: record.threadId };
  return (
    <dl class="card details">
      {Object.entries(ids).map(
        ([name, id]) =>
          id && (
            <>
              <dt>{name}</dt>
              <dd class="copyable">
                <code id={`${name}-id`}>{id}</code>
                <CopyButton of={`${name}-id`} what={`the ${name.toLowerCase()} id`} />
              </dd>
            </>
          ),
      )}
      {particularsOf(record).map(([name, words]) => (
        <>
          <dt>{name}</dt>
          <dd>{words}</dd>
        </>
      ))}
    </dl>
  );
}

export function Particulars({ record }: { record: TurnRecord }): VNode {
  const links = useLinks();
  return (
    <div id="particulars" class="pair">
      <section aria-labelledby="details-title">
        <div class="heading">
          <h2 id="details-title">Details</h2>
          <a href={links.record(record.id)}>As JSON</a>
        </div>
        <Details record={record} />
      </section>
      <section aria-labelledby="report-title">
        <div class="heading">
          <h2 id="report-title">For a bug report</h2>
          <CopyButton of="report" what="the summary" />
        </div>
        <div class="card report">
          <pre id="report">{bugReport(record)}</pre>
          <p class="muted">It holds no conversation content, and no group or tool name.</p>
        </div>
      </section>
    </div>
  );
}
