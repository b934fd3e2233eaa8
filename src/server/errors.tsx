import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import type { Service } from '../service/service.js';
import { AmbiguousTurn, UnknownTurn } from '../store/lookup.js';
import { BadValue } from '../user-error.js';
import { ForeignHost } from './access.js';
import { ProblemPage, RefusalPage } from './pages/problem.js';
import { sendPage } from './pages/send.js';

/** Programs ask for these, and get their errors as JSON. Every other address is a person's, and gets a page. */
const FOR_PROGRAMS = /^\/(api|metrics|healthz)(\/|\?|$)/;

class NothingHere extends Error {
  readonly statusCode = 404;

  constructor() {
    super('there is nothing at this address');
  }
}

function statusFor(error: Error): number {
  if (error instanceof UnknownTurn) return 404;
  if (error instanceof AmbiguousTurn) return 409;
  return error instanceof BadValue ? 400 : ((error as FastifyError).statusCode ?? 500);
}

function searchedIn({ params, query }: FastifyRequest): string | undefined {
  return [params, query].map((part) => (part as { id?: unknown } | null)?.id).find((id) => typeof id === 'string');
}

export function errorHandler(
  service: Pick<Service, 'health'>,
): (error: Error, request: FastifyRequest, reply: FastifyReply) => void {
  return (error, request, reply) => {
    const status = statusFor(error);
    if (status >= 500) request.log.error({ err: error }, 'a request failed');
    reply.code(status);
    if (FOR_PROGRAMS.test(request.url)) {
      const matches = error instanceof AmbiguousTurn && {
        candidates: error.candidates.map(({ id }) => id),
        total: error.total,
      };
      reply.send({ error: error.message, ...matches });
    } else if (!request.trusted || error instanceof ForeignHost) {
      sendPage(reply, <RefusalPage status={status} />);
    } else {
      const health = error instanceof UnknownTurn ? service.health() : undefined;
      sendPage(reply, <ProblemPage error={error} status={status} searched={searchedIn(request)} health={health} />);
    }
  };
}

/** An address with a slash at its end leads to the one without. */
export function answerNotFound(request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const [, lastPart, query = ''] = /\/([\w.%-]+)\/(\?.*)?$/.exec(request.url) ?? [];
  if (!lastPart) throw new NothingHere();
  // Relative, like every link, so that it works below a path on a reverse proxy and can lead to no other host.
  return reply.redirect(`../${lastPart}${query}`);
}
