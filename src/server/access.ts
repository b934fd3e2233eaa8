import { createHash, timingSafeEqual } from 'node:crypto';
import basicAuth from '@fastify/basic-auth';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { isLoopback } from '../loopback.js';

export interface Access {
  /** Names besides loopback by which the service may be reached. */
  allowedHosts: string[];
  password?: string;
}

function matches(given: string, expected: string): boolean {
  const hash = (secret: string): Buffer => createHash('sha256').update(secret).digest();
  return timingSafeEqual(hash(given), hash(expected));
}

export class ForeignHost extends Error {
  readonly statusCode = 403;

  constructor() {
    super('this host name is not allowed: add it with --allowed-host');
  }
}

declare module 'fastify' {
  interface FastifyRequest {
    /** It gave the password, or none is needed. */
    trusted: boolean;
  }
  interface FastifyContextConfig {
    /** The route serves a file of the package, which the page that refuses a visitor needs too. */
    open?: boolean;
  }
}

export async function guardAccess(app: FastifyInstance, { allowedHosts, password }: Access): Promise<void> {
  // A web page can point a name of its own at 127.0.0.1, and then read whatever answers to that name.
  const isOurs = ({ hostname, socket }: FastifyRequest): boolean => {
    const host = hostname.toLowerCase().replace(/^\[|\]$/g, '');
    return isLoopback(host) || allowedHosts.includes(host) || host === socket.localAddress?.replace(/^::ffff:/, '');
  };
  app.decorateRequest('trusted', password === undefined);
  app.addHook('onRequest', (request, _reply, done) => {
    done(request.routeOptions.config.open || isOurs(request) ? undefined : new ForeignHost());
  });
  if (password === undefined) return;

  await app.register(basicAuth, {
    authenticate: { realm: 'turnwatch' },
    validate: (_user, given, request, _reply, done) => {
      request.trusted = matches(given, password);
      done(request.trusted ? undefined : new Error('wrong password'));
    },
  });
  app.addHook('onRequest', (request, reply, done) => {
    const { url, config } = request.routeOptions;
    if (config.open || (url === '/healthz' && !request.headers.authorization)) done();
    else app.basicAuth(request, reply, done);
  });
}
