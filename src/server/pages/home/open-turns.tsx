import type { VNode } from 'preact';
import type { Health } from '../../../service/health.js';
import { messageCount } from '../../../core/explain/diagnosis.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { duration, plural } from '../../../core/explain/wording.js';
import { useLinks } from '../links.js';
import { Badge, count, GroupName, HiddenRetriesTag, Tag, toneOf } from '../marks.js';
import { SilenceMeter } from '../silence-meter.js';
import type { HomeView } from './view.js';

function OpenTurn({ record, stallSeconds }: { record: TurnRecord; stallSeconds: number }): VNode {
  const links = useLinks();
  const waiting = messageCount(record.steers.filter((steer) => steer.waiting));

  return (
    <li id={`open-${record.id}`} class={`row ${toneOf(record)}`}>
      <div class="who">
        <a class="covering" href={links.turn(record.id)}>
          <GroupName record={record} />
        </a>
        <Badge record={record} />
        <p class="muted">Running for {duration(record.durationSeconds)}</p>
      </div>
      <SilenceMeter record={record} stallSeconds={stallSeconds} />
      <div class="aside notes">
        {waiting > 0 && <Tag tone="warning">{plural(waiting, 'message')} waiting</Tag>}
        <HiddenRetriesTag record={record} />
      </div>
    </li>
  );
}

export function OpenTurns({ records, total, health }: HomeView['open'] & { health: Health }): VNode {
  const links = useLinks();
  return (
    <section id="open" aria-labelledby="open-title">
      <div class="heading">
        <h2 id="open-title">Open turns</h2>
        {total > records.length && (
          <p class="muted">
            The {records.length} silent for longest.{' '}
            <a href={links.list({ outcome: 'open' })}>See all {count(total)}</a>
          </p>
        )}
      </div>
      {records.length > 0 ? (
        <ul class="card rows">
          {records.map((record) => (
            <OpenTurn record={record} stallSeconds={health.silentAfterSeconds} />
          ))}
        </ul>
      ) : (
        <p class="card nothing">
          {health.ok ? `No turn is open. Watching ${plural(health.groups.length, 'group')}.` : 'None that can be seen.'}
        </p>
      )}
    </section>
  );
}
