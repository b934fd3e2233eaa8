import type { FastifyReply } from 'fastify';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { Links, LinksContext } from './links.js';

export function sendPage(reply: FastifyReply, page: VNode): FastifyReply {
  const html = renderToString(
    <LinksContext.Provider value={new Links(reply.request.url)}>{page}</LinksContext.Provider>,
  );
  return reply.type('text/html; charset=utf-8').header('cache-control', 'no-store').send(`<!doctype html>${html}`);
}
