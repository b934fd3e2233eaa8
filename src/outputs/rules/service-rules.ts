import { ALERTS } from '../../core/incidents/alerts.js';
import type { Refusal } from '../../ingest/refusals.js';
import { METRICS } from '../metrics/catalogue.js';
import { anyOf, type Conditions } from './conditions.js';
import type { Rule } from './rule.js';
import type { RuleSettings } from './settings.js';

const POLL_OVERDUE_SECONDS = 60;
/** The refusals that leave whole journals unread. */
const BLINDING_REFUSALS: Refusal[] = ['unreadable', 'newer_format', 'too_large', 'too_many_files'];

/** About turnwatch itself. */
export function serviceRules({ job }: RuleSettings, when: Conditions): Rule[] {
  const up = `up{job=${JSON.stringify(job)}}`;
  const doctor = 'Run "turnwatch doctor" on that host.';
  return [
    {
      alert: ALERTS.down,
      subject: 'instance',
      expr: `${up} == 0`,
      for: '2m',
      next: "Start the service. If it runs, Prometheus's Targets page has the error: 401 is the password, and 403 is --allowed-host.",
    },
    {
      alert: ALERTS.absent,
      subject: 'job',
      expr: `absent(${up})`,
      for: '5m',
      next: 'Add the scrape job, or print the rules for the name that it has with "turnwatch rules --job".',
    },
    {
      alert: ALERTS.notReading,
      subject: 'instance',
      expr: `time() - ${METRICS.lastPoll.name} > ${POLL_OVERDUE_SECONDS}\nor\n${when.latest(METRICS.unreadableRoots)} > 0`,
      for: '2m',
      next: `A watched folder is gone or unreadable, or the store cannot be written. ${doctor}`,
    },
    {
      alert: ALERTS.journalsRefused,
      subject: 'instance',
      expr: when.rose(`${METRICS.refusals.name}{reason=~"${BLINDING_REFUSALS.join('|')}"}`, 'reason'),
      next: "Their turns are not watched. The service's log names the folder and the reason.",
    },
    {
      alert: ALERTS.groupBlind,
      expr: `max without (reason) (${when.latest(METRICS.blind)}) > 0`,
      for: '4m',
      next: `A stall in this group would not be told. ${doctor}`,
    },
    { alert: ALERTS.groupUnwatched, expr: `${when.latest(METRICS.unwatched)} > 0`, for: '5m', next: doctor },
    { alert: ALERTS.logMissing, expr: `${when.latest(METRICS.logMissing)} > 0`, for: '5m', next: doctor },
    {
      alert: ALERTS.exportBacklog,
      subject: 'instance',
      expr: anyOf(`${when.latest(METRICS.exportBacklog)} > 0`, when.rose(METRICS.exportRejected.name)),
      for: '15m',
      next: `The backend is down, or rejects spans. Alerts do not depend on it. ${doctor}`,
    },
    {
      alert: ALERTS.noticeBacklog,
      subject: 'instance',
      expr: `sum without (receiver) (${when.latest(METRICS.noticeBacklog)}) > 0`,
      for: '10m',
      next: 'They are kept and sent again. Run "turnwatch doctor --notify" on that host.',
    },
  ];
}
