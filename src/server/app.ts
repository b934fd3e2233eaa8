import helmet from '@fastify/helmet';
import Fastify, { type FastifyBaseLogger, type FastifyInstance } from 'fastify';
import type { Service } from '../service/service.js';
import { guardAccess, type Access } from './access.js';
import { registerApi } from './api.js';
import { answerNotFound, errorHandler } from './errors.js';
import { registerPages, type PageOptions } from './pages/routes.js';
import { registerReport, type ReportSources } from './report.js';
import { registerWaitingApi } from './waiting-api.js';

export interface AppOptions extends Access, PageOptions {
  service: PageOptions['service'] & ReportSources & Pick<Service, 'metrics'>;
  log: FastifyBaseLogger;
}

/** The routes, apart from the server that listens. */
export async function buildApp(options: AppOptions): Promise<FastifyInstance> {
  const { service, clock, log } = options;
  const answerError = errorHandler(service);
  const app = Fastify({
    loggerInstance: log,
    frameworkErrors: answerError,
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

  app.setErrorHandler(answerError);
  app.setNotFoundHandler(answerNotFound);

  app.get('/healthz', (request, reply) => {
    const health = service.health();
    return reply.code(health.ok ? 200 : 503).send(request.trusted ? health : { ok: health.ok });
  });
  app.get('/metrics', async (request, reply) => {
    const { contentType, body } = await service.metrics(request.headers.accept ?? '');
    return reply.type(contentType).send(body);
  });
  registerApi(app, service.lookup, clock);
  registerWaitingApi(app, service.waiting);
  registerReport(app, service, clock);
  registerPages(app, options);
  return app;
}
