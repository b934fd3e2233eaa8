import type { Clock } from '../clock.js';
import { METRICS } from '../outputs/metrics/catalogue.js';
import type { Series } from '../outputs/metrics/series.js';
import type { Backend } from '../outputs/tracing/backend.js';
import { SpanExport } from '../outputs/tracing/export.js';
import type { ExportQueue } from '../store/export-queue.js';
import type { Lookup } from '../store/lookup.js';
import type { ExportState } from './export-state.js';
import type { Job } from './job.js';
import type { Troubles } from './troubles.js';

/** Sends spans, and reports how that goes. `series` is a function, because a new pipeline brings new series. */
export function exportJob(
  queue: ExportQueue,
  lookup: Lookup,
  backend: Backend,
  clock: Clock,
  troubles: Troubles,
  state: ExportState,
  series: () => Series,
): Job {
  const spanExport = new SpanExport(queue, lookup, backend, clock, {
    exported: (turns) => series().add(METRICS.exported, [], turns),
    rejected: (spans) => {
      series().add(METRICS.exportRejected, [], spans);
      state.rejected();
    },
    failed: (message) => {
      series().add(METRICS.exportFailures, []);
      troubles.report('export', message);
      state.failed(message);
    },
    recovered: () => {
      troubles.resolve('export');
      state.worked();
    },
  });
  return () => spanExport.step();
}
