import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type { FastifyInstance } from 'fastify';
import { waitingRecordOf } from '../core/messages/entry.js';
import type { Waiting } from '../store/messages/waiting.js';
import { querySchema, refuseUnknown } from './query.js';

const FIELDS = ['group'] as const;

export function registerWaitingApi(server: FastifyInstance, waiting: Waiting): void {
  const app = server.withTypeProvider<TypeBoxTypeProvider>();
  app.get('/api/waiting', { schema: { querystring: querySchema(FIELDS) } }, ({ query }) => {
    refuseUnknown(query, FIELDS);
    return waiting.list({ group: query.group?.trim() }).map(waitingRecordOf);
  });
}
