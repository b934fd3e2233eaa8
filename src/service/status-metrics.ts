import { METRICS } from '../outputs/metrics/catalogue.js';
import { VERSION } from '../package.js';
import { isWithoutShim } from './blindness.js';
import type { Status } from './health.js';
import { showLedger } from './ledger-status.js';

/** Sets the metrics that describe this moment. */
export function showStatus(status: Status): void {
  const { series, tailer } = status.pipeline;
  const cpu = process.cpuUsage();
  for (const { id } of status.codexGroups) series.place(id);
  const withoutShim = status.blind.filter(({ reason }) => isWithoutShim(reason));
  series.show(
    METRICS.unwatched,
    withoutShim.map(({ groupId }) => [[groupId], 1]),
  );
  series.show(
    METRICS.blind,
    status.blind.map(({ groupId, reason }) => [[groupId, reason], 1]),
  );
  showLedger(series, status.waiting, status.now);
  series.show(METRICS.buildInfo, [[[VERSION], 1]]);
  series.show(METRICS.silentAfter, status.silentAfterSeconds);
  series.show(METRICS.lastPoll, (status.lastPollAt ?? status.startedAt) / 1000);
  series.show(METRICS.unreadableRoots, tailer.status.filter(({ state }) => state !== 'reading').length);
  series.show(METRICS.watched, tailer.watched);
  series.show(METRICS.readBacklog, tailer.backlog);
  series.show(METRICS.exportBacklog, status.exportQueue?.waiting ?? 0);
  series.show(METRICS.exportRefused, status.exportQueue?.refused ?? 0);
  series.show(
    METRICS.noticeBacklog,
    status.notices.map(({ receiver, backlog }) => [[receiver], backlog]),
  );
  series.show(METRICS.storeSize, status.storeBytes);
  series.show(METRICS.cpu, (cpu.user + cpu.system) / 1e6);
  series.show(METRICS.memory, process.memoryUsage.rss());
  series.show(METRICS.startTime, Math.round(status.startedAt / 1000));
}
