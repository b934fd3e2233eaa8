import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type { FastifyInstance } from 'fastify';
import Type from 'typebox';
import { waitingRecordOf } from '../core/messages/entry.js';
import type { Waiting } from '../store/messages/waiting.js';
import { BadValue } from '../user-error.js';

const QUERY = Type.Object({ group: Type.Optional(Type.String({ maxLength: 500 })) });

export function registerWaitingApi(server: FastifyInstance, waiting: Waiting): void {
  const app = server.withTypeProvider<TypeBoxTypeProvider>();
  app.get('/api/waiting', { schema: { querystring: QUERY } }, ({ query }) => {
    const unknown = Object.keys(query).find((name) => name !== 'group');
    // A misspelt filter would otherwise pass for no filter, and give a wrong answer that looks right.
    if (unknown) throw new BadValue(`${JSON.stringify(unknown)} is no filter of this list, which has only group`);
    return waiting.list({ group: query.group?.trim() }).map(waitingRecordOf);
  });
}
