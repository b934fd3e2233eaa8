import { readFileSync } from 'node:fs';
import type { FastifyInstance } from 'fastify';
import type { ComponentChildren, VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { packagePath } from '../package.js';
import { Layout } from './pages/layout.js';
import { Links, LinksContext } from './pages/links.js';

// docs/runbooks.md keeps to headings, paragraphs, flat lists and inline code, and a test holds it to that.

function inline(text: string): ComponentChildren {
  return text.split('`').map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part));
}

function block(text: string): VNode {
  if (text.startsWith('# ')) return <h1>{text.slice(2)}</h1>;
  if (text.startsWith('### ')) return <h3>{text.slice(4)}</h3>;
  if (text.startsWith('## ')) {
    const title = text.slice(3);
    // Alerts link to the anchor that a Markdown site would make, and dashboards to the alert's name as it is.
    return (
      <h2 id={title.toLowerCase().replaceAll(' ', '-')}>
        <span id={title.replaceAll(' ', '-')}>{title}</span>
      </h2>
    );
  }
  if (!text.startsWith('- ')) return <p>{inline(text)}</p>;
  const items = text.split(/^- /m).slice(1);
  return (
    <ul>
      {items.map((item) => (
        <li>{inline(item)}</li>
      ))}
    </ul>
  );
}

function section(text: string): VNode {
  const blocks = text.trim().split(/\r?\n\r?\n/);
  return <section class="card welcome">{blocks.map(block)}</section>;
}

/** Gives the links in alerts somewhere to lead on a host that has nothing but turnwatch. */
export function registerRunbooks(app: FastifyInstance): void {
  app.get('/runbooks', ({ url }, reply) => {
    const sections = readFileSync(packagePath('docs/runbooks.md'), 'utf8').split(/^(?=## )/m);
    const page = (
      <LinksContext.Provider value={new Links(url)}>
        <Layout title="Runbooks">{sections.map(section)}</Layout>
      </LinksContext.Provider>
    );
    return reply.type('text/html; charset=utf-8').send(`<!doctype html>${render(page)}`);
  });
}
