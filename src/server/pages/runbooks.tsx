import { readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';
import type { VNode } from 'preact';
import { packagePath } from '../../package.js';
import { Layout } from './layout.js';

const markdown = new MarkdownIt();

interface Section {
  title: string;
  /** The first is the one that GitHub makes of the title. */
  anchors: string[];
  text: string;
}

function slugOf(title: string): string {
  return title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
}

/** A section's first paragraph names, as code, the alerts, causes and warnings that link to it. */
function sectionOf(source: string): Section {
  const [title = '', ...lines] = source.split(/\r?\n/);
  const text = lines.join('\n').trim();
  const names = Array.from(text.split('\n\n')[0]!.matchAll(/`(\w+)`/g), ([, name]) => name!.toLowerCase());
  return { title, text, anchors: [...new Set([slugOf(title), ...names])] };
}

/** The service does not serve the other pages of the manual, so a link to one becomes the name of its file. */
function withoutManualLinks(source: string): string {
  return source.replace(/\[([^\]]+)\]\(([\w-]+\.md)[^)]*\)/g, '$1 (`docs/$2`)');
}

function Markdown({ text }: { text: string }): VNode {
  return <div class="prose" dangerouslySetInnerHTML={{ __html: markdown.render(text) }} />;
}

function Title({ title }: Section): VNode {
  return <span dangerouslySetInnerHTML={{ __html: markdown.renderInline(title) }} />;
}

/** Gives the links in alerts somewhere to lead on a host that has nothing but turnwatch. */
export function RunbooksPage(): VNode {
  const source = withoutManualLinks(readFileSync(packagePath('docs/runbooks.md'), 'utf8'));
  const [opening = '', ...rest] = source.split(/^## /m);
  const sections = rest.map(sectionOf);
  return (
    <Layout title="Runbooks" current="Runbooks">
      <div class="card sheet">
        <Markdown text={opening} />
        <nav id="index" aria-label="Runbooks">
          <ul class="index">
            {sections.map((section) => (
              <li>
                <a href={`#${section.anchors[0]}`}>
                  <Title {...section} />
                </a>
              </li>
            ))}
          </ul>
        </nav>
      </div>
      {sections.map((section) => (
        <section class="card sheet runbook">
          {section.anchors.map((anchor) => (
            <span id={anchor} class="anchor" />
          ))}
          <div class="heading">
            <h2>
              <Title {...section} />
            </h2>
            <a href="#index">All runbooks</a>
          </div>
          <Markdown text={section.text} />
        </section>
      ))}
    </Layout>
  );
}
