import type { VNode } from 'preact';
import { messageCount, REASONS, STATES } from '../../core/messages/entry.js';
import type { TurnRecord } from '../../core/turns/record.js';
import { retriesOf } from '../../core/explain/particulars.js';
import { duration, plural } from '../../core/explain/wording.js';
import { useLinks } from './links.js';
import { Badge, GroupName, HiddenRetriesTag, SignalTags, StateTag, Tag, Time } from './marks.js';
import { hiddenRetries } from './readings.js';

/** Codex's ids begin with the time, so the first 8 digits are shared by a minute's turns. */
const SHORT_ID_LENGTH = 13;

function Notes({ record }: { record: TurnRecord }): VNode {
  const reported = retriesOf(record).length - hiddenRetries(record);
  const missing = STATES.map((state) => {
    const count = messageCount(record.sendAgain.filter(({ reason }) => REASONS[reason].state === state));
    return count > 0 && <StateTag state={state} count={count} />;
  });
  return (
    <>
      <SignalTags record={record} />
      <HiddenRetriesTag record={record} />
      {reported > 0 && <Tag>{plural(reported, 'retry', 'retries')}</Tag>}
      {missing}
    </>
  );
}

export function TurnTable({ records, wholeIds }: { records: TurnRecord[]; wholeIds?: boolean }): VNode {
  const links = useLinks();
  return (
    <table class={wholeIds ? 'turns whole-ids' : 'turns'}>
      <thead>
        <tr>
          <th>Started</th>
          <th>Group</th>
          <th>Outcome</th>
          <th class="figure">Took</th>
          <th class="figure">Longest silence</th>
          <th>Notes</th>
          <th>Turn</th>
        </tr>
      </thead>
      <tbody>
        {records.map((record) => (
          <tr id={`turn-${record.id}`} class={record.failure ? 'failure' : undefined}>
            <td class="started">
              <a class="covering" href={links.turn(record.id)}>
                <Time at={record.startedAt} format="short" />
              </a>
            </td>
            <td class="group">
              <GroupName record={record} />
            </td>
            <td class="outcome">
              <Badge record={record} /> {record.cause && <code>{record.cause}</code>}
            </td>
            <td class="figure took">{duration(record.durationSeconds)}</td>
            <td class="figure silence">{duration(record.longestSilenceSeconds)}</td>
            <td class="notes">
              <Notes record={record} />
            </td>
            <td class="id">
              <code>{wholeIds ? record.id : record.id.slice(0, SHORT_ID_LENGTH)}</code>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
