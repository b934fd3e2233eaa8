import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type { FastifyInstance } from 'fastify';
import type { Clock } from '../clock.js';
import { BREAKDOWNS } from '../core/trends/report.js';
import { asking, parseQuestion, REPORT_FIELDS, reportOf } from '../outputs/report/report.js';
import type { Service } from '../service/service.js';
import { BadValue } from '../user-error.js';
import { ReportPage } from './pages/report/page.js';
import { sendPage } from './pages/send.js';
import { querySchema, refuseUnknown } from './query.js';

export type ReportSources = Pick<Service, 'trends' | 'health' | 'retentionDays'>;

const REQUEST = { schema: { querystring: querySchema(REPORT_FIELDS) } };

export function registerReport(server: FastifyInstance, service: ReportSources, clock: Clock): void {
  const app = server.withTypeProvider<TypeBoxTypeProvider>();

  app.get('/api/report', REQUEST, async ({ query }) => {
    refuseUnknown(query, REPORT_FIELDS);
    const question = await parseQuestion(query, clock.wall());
    return reportOf((await asking(question, clock.wall()))(service.trends), question.by);
  });

  app.get('/report', REQUEST, async ({ query }, reply) => {
    const now = clock.wall();
    const view = {
      typed: query,
      now,
      health: service.health(),
      groups: service.trends.groupNames(),
      keptDays: service.retentionDays,
    };
    try {
      const ask = await asking({ ...(await parseQuestion(query, now)), shown: BREAKDOWNS }, now);
      return sendPage(reply, <ReportPage {...view} overview={ask(service.trends)} />);
    } catch (error) {
      // The form stays, so that the value can be mended.
      if (!(error instanceof BadValue)) throw error;
      return sendPage(reply.code(400), <ReportPage {...view} problem={error.message} />);
    }
  });
}
