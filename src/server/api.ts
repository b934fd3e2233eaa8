import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type { FastifyInstance } from 'fastify';
import Type from 'typebox';
import type { Clock } from '../clock.js';
import { FILTER_NAMES, parseFilter } from '../store/filter.js';
import type { Lookup } from '../store/lookup.js';
import { findPasted, STAND_INS, withOneId } from '../store/search.js';
import { explained } from '../core/explain/diagnosis.js';
import { querySchema, refuseUnknown } from './query.js';

export const FILTER_QUERY = querySchema(FILTER_NAMES);
export const TURN_REQUEST = { params: Type.Object({ id: Type.String() }), querystring: querySchema(['group']) };

export function registerApi(server: FastifyInstance, lookup: Lookup, clock: Clock): void {
  const app = server.withTypeProvider<TypeBoxTypeProvider>();

  app.get('/api/turns', { schema: { querystring: FILTER_QUERY } }, async ({ query }, reply) => {
    refuseUnknown(query, FILTER_NAMES);
    const { found, nextPage, total } = lookup.page(withOneId(lookup, await parseFilter(query, clock.wall())));
    reply.header('x-total-count', total);
    if (nextPage)
      reply.header(
        'link',
        `</api/turns?${new URLSearchParams({ ...query, before: nextPage }).toString()}>; rel="next"`,
      );
    return found.map(({ record }) => record);
  });

  app.get('/api/turns/:id', { schema: TURN_REQUEST }, ({ params, query }) => {
    const { found, standIn } = findPasted(lookup, params.id, query.group?.trim());
    return { ...explained(found.record), note: standIn && STAND_INS[standIn] };
  });
}
