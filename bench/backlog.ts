import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { ALERTS } from '../src/core/incidents/alerts.js';
import { newIncident, touch } from '../src/core/incidents/book.js';
import { Database } from '../src/store/database.js';
import { saveIncident } from '../src/store/incidents.js';
import { Outbox } from '../src/store/outbox.js';
import { folder, serve, sink, whole, type Row } from './measure.js';

/** A store in which each of that many incidents of the last week is owed one notice. */
function storeWith(notices: number): string {
  const data = folder();
  const database = Database.openForWriting(data);
  const outbox = new Outbox(database);
  const { name: alert, severity } = ALERTS.undelivered;
  database.transaction(() => {
    for (let index = 0; index < notices; index++) {
      const time = Date.now() - 3600_000 - index * 10_000;
      const incident = newIncident({ key: `undelivered/${index}`, kind: 'undelivered' }, ALERTS.undelivered, time);
      touch(incident, `group-${index % 50}`);
      saveIncident(database, { ...incident, closedAt: time });
      const news = { incidentId: incident.id, number: 1, kind: 'undelivered', alert, severity, closes: true } as const;
      outbox.post('webhook', { ...news, time }, time, 'live');
    }
  });
  database.close();
  return data;
}

async function peakWhileDelivering(notices: number): Promise<number> {
  let delivered = 0;
  const webhook = await sink((body) => (delivered += (JSON.parse(body.toString()) as { count: number }).count));
  const service = await serve(['--webhook', webhook], {}, storeWith(notices));
  while (delivered < notices || !/^turnwatch_notice_backlog.* 0$/m.test(await service.get('/metrics')))
    await pause(100);
  const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, 'utf8'))![1];
  await service.stop();
  return (Number(peakKb) * 1024) / 1e6;
}

export async function backlog(): Promise<Row[]> {
  const [one, many] = [await peakWhileDelivering(1), await peakWhileDelivering(50_000)];
  return [
    {
      what: 'Peak memory while delivering 50,000 waiting notices',
      result: `${whole(many)} MB`,
      baseline: `${whole(one)} MB for one`,
      goal: { text: 'under 30 MB more', met: many - one < 30 },
    },
  ];
}
