import type { Logger } from 'pino';
import type { Clock } from '../clock.js';
import type { Thresholds } from '../core/incidents/alerts.js';
import type { QueueReader } from '../ingest/queues/requests.js';
import type { Root } from '../ingest/tailer.js';
import type { NanoClaw } from '../nanoclaw/tree.js';
import type { Receiver } from '../outputs/notices/receivers.js';
import type { Backend } from '../outputs/tracing/backend.js';

export interface ServiceOptions {
  data: string;
  journals: string[];
  /** The folder that only drills write to. */
  drills?: string;
  nanoclaw: string[];
  thresholds: Thresholds;
  retentionDays: number;
  receivers: Receiver[];
  backend?: Backend;
  heartbeatUrl?: string;
  digest?: 'weekly';
  quoteMessages?: boolean;
  /** By default, NanoClaw's databases are read in processes of their own. */
  queueReader?: () => QueueReader;
  /** Called when a watched folder is a mount that has gone stale, which only a new container mends. */
  onStaleMount?: () => void;
  publicUrl(): string;
  clock: Clock;
  log: Logger;
}

export function rootsOf(nanoclaws: NanoClaw[], { journals, drills }: ServiceOptions): Root[] {
  return [
    ...nanoclaws.map((nanoclaw) => ({ path: nanoclaw.sessions, nanoclaw })),
    ...journals.filter((path) => path !== drills).map((path) => ({ path })),
    ...(drills ? [{ path: drills, drills: true }] : []),
  ];
}
