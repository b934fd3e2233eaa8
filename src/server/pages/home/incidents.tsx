import type { VNode } from 'preact';
import { plural } from '../../../core/explain/wording.js';
import type { IncidentRecord } from '../../../core/incidents/record.js';
import { useLinks } from '../links.js';
import { age, Icon, Time } from '../marks.js';
import { Rows } from './rows.js';

function Incident({ incident, now }: { incident: IncidentRecord; now: number }): VNode {
  const links = useLinks();
  const { id, title, severity, alert, cause, turnId, turns, openedAt } = incident;
  const tone = severity === 'critical' ? 'bad' : 'warning';
  return (
    <li id={`incident-${id}`} class={`row incident ${tone}`}>
      <div>
        <p>
          <span class={`badge ${tone}`}>
            <Icon tone={tone} />
            {severity}
          </span>{' '}
          <strong dir="auto">{title}</strong>
        </p>
        <p class="actions">
          {turnId && (
            <a class="target" href={links.turn(turnId)}>
              {turns > 1 ? `The latest of its ${plural(turns, 'turn')}` : 'Its turn'}
            </a>
          )}
          <a class="target" href={links.runbook(cause ? `cause-${cause}` : alert.toLowerCase())}>
            Runbook
          </a>
        </p>
      </div>
      <p class="aside muted">
        Since <Time at={openedAt} format="short" />, <span class="unbroken">for {age(now - openedAt)}</span>
      </p>
    </li>
  );
}

export function OpenIncidents({ incidents, now }: { incidents: IncidentRecord[]; now: number }): VNode | null {
  if (incidents.length === 0) return null;
  const worstFirst = incidents.toSorted(
    (a, b) => Number(b.severity === 'critical') - Number(a.severity === 'critical'),
  );
  return (
    <section id="incidents" aria-labelledby="incidents-title">
      <div class="heading">
        <h2 id="incidents-title">Open incidents</h2>
      </div>
      <Rows
        id="more-incidents"
        rows={worstFirst.map((incident) => (
          <Incident incident={incident} now={now} />
        ))}
      />
    </section>
  );
}
