import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type { FastifyInstance } from 'fastify';
import Type from 'typebox';
import type { SpanMaker } from '../../outputs/tracing/sdk.js';
import { traceOf } from '../../outputs/tracing/trace.js';
import { findPasted } from '../../store/search.js';
import { FILTER_QUERY, TURN_REQUEST } from '../api.js';
import { registerAssets } from './assets.js';
import { HomePage } from './home/page.js';
import { homeViewer, type HomeSources } from './home/view.js';
import { Links } from './links.js';
import { sendPage } from './send.js';
import { TurnPage } from './turn/page.js';
import { turnView } from './turn/view.js';

export interface PageOptions extends HomeSources {
  /** The address of a trace in the backend's own pages, with `{traceId}` in it. */
  traceUrl?: string;
}

const SEARCH_REQUEST = { querystring: Type.Object({ id: Type.Optional(Type.String()) }) };
const PAGE_REQUEST = {
  params: TURN_REQUEST.params,
  querystring: Type.Object({
    ...TURN_REQUEST.querystring.properties,
    from: Type.Optional(Type.Integer({ minimum: 1 })),
    via: Type.Optional(Type.Union([Type.Literal('thread'), Type.Literal('turn-missing')])),
  }),
};

export function registerPages(server: FastifyInstance, options: PageOptions): void {
  const { service, traceUrl } = options;
  const { lookup } = service;
  const app = server.withTypeProvider<TypeBoxTypeProvider>();
  const homeView = homeViewer(options);
  let spanMaker: SpanMaker | undefined;

  registerAssets(app);

  app.get('/', { schema: { querystring: FILTER_QUERY } }, async ({ query }, reply) => {
    const view = await homeView(query);
    return sendPage(reply.code(view.listing.problem ? 400 : 200), <HomePage {...view} />);
  });

  app.get('/turns', { schema: SEARCH_REQUEST }, ({ query, url }, reply) => {
    const links = new Links(url);
    if (!query.id?.trim()) return reply.redirect(links.home);
    const { found, standIn } = findPasted(lookup, query.id);
    return reply.redirect(links.turn(found.record.id, { via: standIn }));
  });

  app.get('/turns/:id', { schema: PAGE_REQUEST }, ({ params, query, url }, reply) => {
    if (!params.id) return reply.redirect(new Links(url).home);
    const { found, standIn = query.via } = findPasted(lookup, params.id, query.group?.trim());
    const health = service.health();
    const view = { ...turnView(lookup, found, health.silentAfterSeconds), health, traceUrl };
    return sendPage(reply, <TurnPage {...view} from={query.from} via={standIn} />);
  });

  app.get('/turns/:id/otlp.json', { schema: TURN_REQUEST }, async ({ params, query }, reply) => {
    const { found } = findPasted(lookup, params.id, query.group?.trim());
    const spans = traceOf(lookup.withSubagents(found));
    // The SDK costs memory, and is loaded only if it is needed.
    spanMaker ??= new (await import('../../outputs/tracing/sdk.js')).SpanMaker();
    return reply
      .type('application/json')
      .header('content-disposition', `attachment; filename="trace-${found.record.traceId}.json"`)
      .send(spanMaker.toOtlpJson(spans));
  });

  app.get('/runbooks', async (_request, reply) => {
    // So does the Markdown parser.
    const { RunbooksPage } = await import('./runbooks.js');
    return sendPage(reply, <RunbooksPage />);
  });
}
