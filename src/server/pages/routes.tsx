import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import Type from 'typebox';
import type { Clock } from '../../clock.js';
import type { Service } from '../../service/service.js';
import { UnknownTurn } from '../../store/lookup.js';
import type { SpanMaker } from '../../outputs/tracing/sdk.js';
import { traceOf } from '../../outputs/tracing/trace.js';
import { FILTER_QUERY, TURN_REQUEST } from '../api.js';
import { registerAssets } from './assets.js';
import { hourCounter } from './home/hours.js';
import { HomePage } from './home/page.js';
import { homeView } from './home/view.js';
import { Links, LinksContext } from './links.js';
import { ProblemPage } from './problem.js';
import { TurnPage } from './turn/page.js';
import { turnView } from './turn/view.js';

export interface PageOptions {
  service: Pick<Service, 'lookup' | 'health'>;
  clock: Clock;
  traceUrl?: string;
  statusFor: (error: Error) => number;
}

const SEARCH_REQUEST = { querystring: Type.Object({ id: Type.Optional(Type.String()) }) };
const PAGE_REQUEST = {
  params: TURN_REQUEST.params,
  querystring: Type.Object({
    ...TURN_REQUEST.querystring.properties,
    from: Type.Optional(Type.Integer({ minimum: 1 })),
  }),
};

function send(reply: FastifyReply, page: VNode): FastifyReply {
  const html = renderToString(
    <LinksContext.Provider value={new Links(reply.request.url)}>{page}</LinksContext.Provider>,
  );
  return reply.type('text/html; charset=utf-8').header('cache-control', 'no-store').send(`<!doctype html>${html}`);
}

/** A Fastify plugin, so that only these routes answer an error with a page. */
export async function pages(server: FastifyInstance, options: PageOptions): Promise<void> {
  const { service, clock, traceUrl, statusFor } = options;
  const { lookup } = service;
  const app = server.withTypeProvider<TypeBoxTypeProvider>();
  const countHours = hourCounter(lookup, clock);
  let spanMaker: SpanMaker | undefined;

  app.setErrorHandler((error: Error, request, reply) => {
    // Whoever lacks the password is told nothing more than that.
    if (!request.trusted) throw error;
    const status = statusFor(error);
    if (status >= 500) request.log.error({ err: error }, 'a page failed');
    const searched = (request.params as { id?: string }).id ?? (request.query as { id?: string }).id;
    const health = error instanceof UnknownTurn ? service.health() : undefined;
    return send(reply.code(status), <ProblemPage error={error} searched={searched} health={health} />);
  });

  registerAssets(app);

  app.get('/', { schema: { querystring: FILTER_QUERY } }, ({ query }, reply) => {
    const view = { ...homeView(lookup, query, clock.wall()), health: service.health(), hours: countHours() };
    return send(reply.code(view.listing.problem ? 400 : 200), <HomePage {...view} />);
  });

  app.get('/turns', { schema: SEARCH_REQUEST }, ({ query, url }, reply) => {
    const links = new Links(url);
    return reply.redirect(query.id?.trim() ? links.turn(lookup.find(query.id).record.id) : links.home);
  });

  app.get('/turns/:id', { schema: PAGE_REQUEST }, ({ params, query, url }, reply) => {
    if (!params.id) return reply.redirect(new Links(url).home);
    const view = turnView(lookup, lookup.find(params.id, query.group?.trim()));
    return send(reply, <TurnPage {...view} health={service.health()} traceUrl={traceUrl} from={query.from} />);
  });

  app.get('/turns/:id/otlp.json', { schema: TURN_REQUEST }, async ({ params, query }, reply) => {
    const found = lookup.find(params.id, query.group?.trim());
    const spans = traceOf(lookup.withSubagents(found));
    // The SDK costs memory, and is loaded only if it is needed.
    spanMaker ??= new (await import('../../outputs/tracing/sdk.js')).SpanMaker();
    return reply
      .type('application/json')
      .header('content-disposition', `attachment; filename="trace-${found.record.traceId}.json"`)
      .send(spanMaker.toOtlpJson(spans));
  });
}
