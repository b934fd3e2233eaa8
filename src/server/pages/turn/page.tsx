import type { VNode } from 'preact';
import type { Health } from '../../../service/health.js';
import { Layout } from '../layout.js';
import { useLinks } from '../links.js';
import { Badge, GroupName, statusOf, Time } from '../marks.js';
import { Troubles } from '../troubles.js';
import { Particulars, Thread } from './particulars.js';
import { Timeline } from './timeline.js';
import { Verdict } from './verdict.js';
import type { TurnView } from './view.js';

interface TurnPageProps extends TurnView {
  health: Health;
  traceUrl?: string;
  from?: number;
}

function Title({ record, traceUrl }: TurnPageProps): VNode {
  const links = useLinks();
  return (
    <div id="title" class="title">
      <div>
        <h1>
          <GroupName record={record} /> <Badge record={record} /> {record.cause && <code>{record.cause}</code>}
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

export function TurnPage(props: TurnPageProps): VNode {
  const { record, waterfall, before, after, live, health, from } = props;
  const links = useLinks();
  // It updates from the turn's own id: a thread's id or `last-failed` could come to mean another turn.
  return (
    <Layout title={`${record.group}: ${statusOf(record)}`} live={live ? links.spans(record.id, from) : undefined}>
      {live && <Troubles health={health} />}
      <Title {...props} />
      <Verdict record={record} stallSeconds={health.silentAfterSeconds} />
      <Timeline record={record} waterfall={waterfall} from={from} />
      <Thread record={record} before={before} after={after} />
      <Particulars record={record} />
    </Layout>
  );
}
