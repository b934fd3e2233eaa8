import type { Clock } from '../clock.js';
import { reportPeriod } from '../core/trends/period.js';
import { summaryOf } from '../core/trends/summary.js';
import type { Announcer } from '../outputs/notices/announcer.js';
import { linkOrCommand } from '../outputs/notices/words/phone.js';
import { asking } from '../outputs/report/report.js';
import type { Trends } from '../store/trends/trends.js';
import { DAY_MS } from '../time-units.js';

const CHECK_EVERY_MS = 60_000;
const MONDAY = 1;
const SENT_AT_HOUR = 9;

export interface DigestSources {
  trends: Trends;
  announcer: Announcer;
  clock: Clock;
  /** All that was waiting to be read has been, so that the week's figures are whole. */
  caughtUp(): boolean;
  publicUrl(): string;
}

/** The midnight, on this host's clock, of the last Monday whose morning has come. */
function lastMonday(now: number): Date {
  const day = new Date(now);
  day.setHours(day.getHours() - SENT_AT_HOUR);
  day.setDate(day.getDate() - ((day.getDay() - MONDAY + 7) % 7));
  day.setHours(0, 0, 0, 0);
  return day;
}

/** Sends the opening of last week's report as a quiet notice, once, from Monday morning on. */
export function digestJob(sources: DigestSources): () => Promise<number> {
  const { trends, announcer, clock } = sources;
  let emptyWeek: string | undefined;
  return async () => {
    const now = clock.wall();
    const monday = lastMonday(now);
    const id = `digest/${monday.getFullYear()}-${monday.getMonth() + 1}-${monday.getDate()}`;
    if (id === emptyWeek || announcer.hasAnnounced(id) || !sources.caughtUp()) return CHECK_EVERY_MS;
    const week = reportPeriod({ since: monday.getTime() - 7 * DAY_MS, until: monday.getTime() }, now);
    const overview = (await asking({ ...week, shown: [] }, now))(trends);
    // A new install has nothing to tell yet. A bot that has fallen quiet has.
    if (overview.total.turns + overview.previous.turns === 0) emptyWeek = id;
    else {
      const query = new URLSearchParams({
        since: new Date(week.since).toISOString(),
        until: new Date(week.until).toISOString(),
      });
      const more = linkOrCommand(
        `${sources.publicUrl()}/report?${query.toString()}`,
        'For more: turnwatch report --since 7d',
      );
      announcer.announce({
        id,
        kind: 'digest',
        title: 'Your bot last week',
        body: `${summaryOf(overview).join(' ')}\n${more}`,
      });
    }
    return CHECK_EVERY_MS;
  };
}
