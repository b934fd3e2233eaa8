import type { VNode } from 'preact';
import type { TurnRecord } from '../../../core/turns/record.js';
import type { Health } from '../../../service/health.js';
import { STAND_INS } from '../../../store/search.js';
import { Layout } from '../layout.js';
import { useLinks, type TurnQuery } from '../links.js';
import { Badge, GroupName, Icon, SignalTags, statusOf, Time } from '../marks.js';
import { Troubles } from '../troubles.js';
import { TurnTable } from '../turn-table.js';
import { Particulars, Thread } from './particulars.js';
import { Timeline } from './timeline.js';
import { Verdict } from './verdict.js';
import type { TurnView } from './view.js';

const MAX_SUBAGENTS_SHOWN = 50;

interface TurnPageProps extends TurnView, TurnQuery {
  health: Health;
  traceUrl?: string;
}

function Title({ record, traceUrl }: TurnPageProps): VNode {
  const links = useLinks();
  return (
    <div id="title" class="title">
      <div>
        <h1>
          <GroupName record={record} /> <Badge record={record} /> {record.cause && <code>{record.cause}</code>}{' '}
          <SignalTags record={record} />
        </h1>
        <p class="muted">
          Started <Time at={record.startedAt} format="full" />
          {record.parentId && (
            <>
              {' '}
              by <a href={links.turn(record.parentId)}>its parent turn</a>
            </>
          )}
        </p>
      </div>
      <p class="actions">
        {traceUrl && (
          <a class="button" href={traceUrl.replaceAll('{traceId}', record.traceId)}>
            Open the trace
          </a>
        )}
        <a class="button" href={`${links.turn(record.id)}/otlp.json`} download>
          Download OTLP JSON
        </a>
      </p>
    </div>
  );
}

function Subagents({ records }: { records: TurnRecord[] }): VNode | null {
  if (records.length === 0) return null;
  return (
    <section id="subagents" aria-labelledby="subagents-title">
      <div class="heading">
        <h2 id="subagents-title">Sub-agents</h2>
        {records.length > MAX_SUBAGENTS_SHOWN && (
          <p class="muted">
            The last {MAX_SUBAGENTS_SHOWN} of {records.length}
          </p>
        )}
      </div>
      <div class="card">
        <TurnTable records={records.slice(-MAX_SUBAGENTS_SHOWN)} />
      </div>
    </section>
  );
}

export function TurnPage(props: TurnPageProps): VNode {
  const { record, waterfall, before, after, subagents, live, health, from, via } = props;
  const links = useLinks();
  // It updates from the turn's own id: a thread's id or `last-failed` could come to mean another turn.
  return (
    <Layout
      title={`${record.group}: ${statusOf(record)}`}
      live={live ? links.turn(record.id, { from, via }) : undefined}
    >
      {live && <Troubles health={health} />}
      {via && (
        <p id="stand-in" class="notice warning">
          <Icon tone="warning" /> {STAND_INS[via]}{' '}
          <a href={links.list({ id: record.threadId ?? '' })}>See all its turns</a>
        </p>
      )}
      <Title {...props} />
      <Verdict record={record} stallSeconds={props.stallSeconds} />
      <Subagents records={subagents} />
      <Timeline record={record} waterfall={waterfall} from={from} />
      <Thread record={record} before={before} after={after} />
      <Particulars record={record} />
    </Layout>
  );
}
