import helmet from '@fastify/helmet';
import Fastify, { type FastifyBaseLogger, type FastifyError, type FastifyInstance } from 'fastify';
import type { Clock } from '../clock.js';
import type { Service } from '../service/service.js';
import { AmbiguousTurn, UnknownTurn } from '../store/lookup.js';
import { BadValue } from '../user-error.js';
import { guardAccess, type Access } from './access.js';
import { registerApi } from './api.js';
import { pages } from './pages/routes.js';
import { registerRunbooks } from './runbooks.js';

export interface AppOptions extends Access {
  service: Pick<Service, 'lookup' | 'health' | 'metrics'>;
  clock: Clock;
  log: FastifyBaseLogger;
  /** The address of a trace in the backend's own pages, with `{traceId}` in it. */
  traceUrl?: string;
}

export function statusFor(error: Error): number {
  if (error instanceof UnknownTurn) return 404;
  if (error instanceof AmbiguousTurn) return 409;
  return error instanceof BadValue ? 400 : ((error as FastifyError).statusCode ?? 500);
}

/** The routes, apart from the server that listens. */
export async function buildApp(options: AppOptions): Promise<FastifyInstance> {
  const { service, clock, log } = options;
  const app = Fastify({
    loggerInstance: log,

    forceCloseConnections: true,
    routerOptions: { maxParamLength: 500 },
  });
  await app.register(helmet, {
    // The service speaks plain HTTP. Whatever puts TLS in front of it decides about this.
    strictTransportSecurity: false,
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'none'"],
        scriptSrc: ["'self'"],
        styleSrc: ["'self'"],
        imgSrc: ["'self'"],
        connectSrc: ["'self'"],
        formAction: ["'self'"],
        baseUri: ["'none'"],
        frameAncestors: ["'none'"],
      },
    },
  });
  await guardAccess(app, options);

  app.setErrorHandler((error: Error, request, reply) => {
    const status = statusFor(error);
    if (status >= 500) request.log.error({ err: error }, 'a request failed');
    const candidates = error instanceof AmbiguousTurn ? error.candidates.map(({ id }) => id) : undefined;
    return reply.code(status).send({ error: error.message, candidates });
  });

  app.setNotFoundHandler((request, reply) => {
    // Relative, like every link, so that it works below a path on a reverse proxy and can lead to no other host.
    const [, lastPart, query = ''] = /\/([\w.%-]+)\/(\?.*)?$/.exec(request.url) ?? [];
    return lastPart
      ? reply.redirect(`../${lastPart}${query}`)
      : reply.code(404).send({ error: 'there is nothing at this address' });
  });

  app.get('/healthz', (request, reply) => {
    const health = service.health();
    return reply.code(health.ok ? 200 : 503).send(request.trusted ? health : { ok: health.ok });
  });
  app.get('/metrics', async (request, reply) => {
    const { contentType, body } = await service.metrics(request.headers.accept ?? '');
    return reply.type(contentType).send(body);
  });
  registerApi(app, service.lookup, clock);
  registerRunbooks(app);
  await app.register(pages, { service, clock, traceUrl: options.traceUrl, statusFor });
  return app;
}
