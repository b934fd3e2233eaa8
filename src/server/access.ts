import { createHash, timingSafeEqual } from 'node:crypto';
import basicAuth from '@fastify/basic-auth';
import type { FastifyInstance, FastifyRequest } from 'fastify';

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i;

export interface Access {
  /** Names besides loopback by which the service may be reached. */
  allowedHosts: string[];
  password?: string;
}

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

function matches(given: string, expected: string): boolean {
  const hash = (secret: string): Buffer => createHash('sha256').update(secret).digest();
  return timingSafeEqual(hash(given), hash(expected));
}

declare module 'fastify' {
  interface FastifyRequest {
    /** It gave the password, or none is needed. */
    trusted: boolean;
  }
}

export async function guardAccess(app: FastifyInstance, { allowedHosts, password }: Access): Promise<void> {
  // A web page can point a name of its own at 127.0.0.1, and then read whatever answers to that name.
  const isOurs = ({ hostname, socket }: FastifyRequest): boolean => {
    const host = hostname.toLowerCase().replace(/^\[|\]$/g, '');
    return isLoopback(host) || allowedHosts.includes(host) || host === socket.localAddress?.replace(/^::ffff:/, '');
  };
  app.decorateRequest('trusted', password === undefined);
  app.addHook('onRequest', async (request, reply) => {
    if (!isOurs(request))
      await reply.code(403).send({ error: 'this host name is not allowed: add it with --allowed-host' });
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
    if (request.routeOptions.url === '/healthz' && !request.headers.authorization) done();
    else app.basicAuth(request, reply, done);
  });
}
