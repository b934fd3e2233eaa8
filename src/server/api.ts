import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type { FastifyInstance } from 'fastify';
import Type from 'typebox';
import type { Clock } from '../clock.js';
import { parseFilter } from '../store/filter.js';
import type { Lookup } from '../store/lookup.js';
import { explained } from '../core/explain/diagnosis.js';
import { BadValue } from '../user-error.js';

const field = Type.Optional(Type.String({ maxLength: 500 }));
export const FILTER_QUERY = Type.Object({
  id: field,
  group: field,
  outcome: field,
  cause: field,
  since: field,
  until: field,
  before: field,
  limit: field,
});
export const TURN_REQUEST = { params: Type.Object({ id: Type.String() }), querystring: Type.Object({ group: field }) };

export function registerApi(server: FastifyInstance, lookup: Lookup, clock: Clock): void {
  const app = server.withTypeProvider<TypeBoxTypeProvider>();

  app.get('/api/turns', { schema: { querystring: FILTER_QUERY } }, ({ query }, reply) => {
    const unknown = Object.keys(query).find((name) => !(name in FILTER_QUERY.properties));
    // A misspelt filter would otherwise pass for no filter, and give a wrong answer that looks right.
    if (unknown)
      throw new BadValue(`${JSON.stringify(unknown)} is not one of ${Object.keys(FILTER_QUERY.properties).join(', ')}`);
    const { found, nextPage } = lookup.page(parseFilter(query, clock.wall()));
    if (nextPage)
      reply.header(
        'link',
        `</api/turns?${new URLSearchParams({ ...query, before: nextPage }).toString()}>; rel="next"`,
      );
    return found.map(({ record }) => record);
  });

  app.get('/api/turns/:id', { schema: TURN_REQUEST }, ({ params, query }) =>
    explained(lookup.find(params.id, query.group?.trim()).record),
  );
}
