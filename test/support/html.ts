import type { FastifyInstance } from 'fastify';

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&quot;': '"' };
const unescaped = (html: string) => html.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);

/** What a reader sees, with a space for each run of tags. */
export function textOf(html: string) {
  return unescaped(html.replace(/<[^>]*>/g, ' '))
    .replace(/\s+/g, ' ')
    .trim();
}

/** Gets a page from an app that does not listen. */
export async function visit(app: FastifyInstance, url: string) {
  const { statusCode: status, headers, body: html } = await app.inject(url);
  const all = (pattern: RegExp) => Array.from(html.matchAll(pattern), (match) => match[1]!);
  const links = Array.from(html.matchAll(/<a [^>]*?href="([^"]*)"[^>]*>(.*?)<\/a>/g), ([, href, label]) => {
    const target = new URL(unescaped(href!), `http://localhost${url}`);
    return { label: textOf(label!), to: target.host === 'localhost' ? target.pathname + target.search : target.href };
  });
  return {
    status,
    headers,
    html,
    text: textOf(html),
    live: all(/data-live="([^"]*)"/g).map(unescaped)[0],
    /** The ids in the table of turns. */
    listed: all(/<tr id="turn-([^"]*)"/g),
    /** The text of each line of the waterfall. */
    lines: all(/(<span class="label depth-.*?)<svg class="track"/g).map(textOf),
    section: (id: string) => textOf(all(new RegExp(`(<section id="${id}".*?)</section>`, 'g'))[0] ?? ''),
    /** Where the first link with these words leads. */
    link: (label: string) => links.find((link) => link.label.includes(label))?.to,
  };
}
