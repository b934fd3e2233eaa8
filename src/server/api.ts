import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type { FastifyInstance } from 'fastify';
import Type from 'typebox';
import type { Clock } from '../clock.js';
import { FILTER_NAMES, isFilterName, parseFilter, type FilterName } from '../store/filter.js';
import type { Lookup } from '../store/lookup.js';
import { findPasted, STAND_INS, withOneId } from '../store/search.js';
import { explained } from '../core/explain/diagnosis.js';
import { BadValue } from '../user-error.js';

const field = Type.Optional(Type.String({ maxLength: 500 }));
export const FILTER_QUERY = Type.Object(
  Object.fromEntries(FILTER_NAMES.map((name) => [name, field])) as Record<FilterName, typeof field>,
);
export const TURN_REQUEST = { params: Type.Object({ id: Type.String() }), querystring: Type.Object({ group: field }) };

export function registerApi(server: FastifyInstance, lookup: Lookup, clock: Clock): void {
  const app = server.withTypeProvider<TypeBoxTypeProvider>();

  app.get('/api/turns', { schema: { querystring: FILTER_QUERY } }, async ({ query }, reply) => {
    const unknown = Object.keys(query).find((name) => !isFilterName(name));
    // A misspelt filter would otherwise pass for no filter, and give a wrong answer that looks right.
    if (unknown) throw new BadValue(`${JSON.stringify(unknown)} is not one of ${FILTER_NAMES.join(', ')}`);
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
