import type { VNode } from 'preact';
import { grouped } from '../../../core/explain/numbers.js';
import type { Health } from '../../../service/health.js';
import { duration, plural } from '../../../core/explain/wording.js';
import { useLinks } from '../links.js';
import { Badge, GroupName, HiddenRetriesTag, SignalTags, Tag, toneOf } from '../marks.js';
import { SilenceMeter } from '../silence-meter.js';
import type { HomeView, OpenTurnView } from './view.js';

function OpenTurn({ record, waiting, stallSeconds }: OpenTurnView): VNode {
  const links = useLinks();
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
        {waiting > 0 && <Tag tone={toneOf(record)}>{plural(waiting, 'message')} waiting</Tag>}
        <SignalTags record={record} />
        <HiddenRetriesTag record={record} />
      </div>
    </li>
  );
}

export function OpenTurns({ turns, total, health }: HomeView['open'] & { health: Health }): VNode {
  const links = useLinks();
  return (
    <section id="open" aria-labelledby="open-title">
      <div class="heading">
        <h2 id="open-title">Open turns</h2>
        {total > turns.length && (
          <p class="muted">
            The {turns.length} silent for longest.{' '}
            <a href={links.list({ outcome: 'open' })}>See all {grouped(total)}</a>
          </p>
        )}
      </div>
      {turns.length > 0 ? (
        <ul class="card rows">
          {turns.map((turn) => (
            <OpenTurn {...turn} />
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
