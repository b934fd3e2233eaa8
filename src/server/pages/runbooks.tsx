import { readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';
import type { VNode } from 'preact';
import { packagePath } from '../../package.js';
import { Layout } from './layout.js';

/** The anchors that alerts and turns link to stand just before a section's heading. They are the file's only HTML. */
const SECTION_START = /^((?:<a id="[\w-]+"><\/a>\s*)*)## (.+)$/gm;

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

function partsOf(source: string): { opening: string; sections: Section[] } {
  const starts = [...source.matchAll(SECTION_START)];
  const sections = starts.map(({ 0: start, 1: tags, 2: title, index }, number) => ({
    title: title!,
    anchors: [...new Set([slugOf(title!), ...Array.from(tags!.matchAll(/"(.+?)"/g), ([, id]) => id!)])],
    text: source.slice(index + start.length, starts[number + 1]?.index),
  }));
  return { opening: source.slice(0, starts[0]?.index), sections };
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
  const { opening, sections } = partsOf(withoutManualLinks(readFileSync(packagePath('docs/runbooks.md'), 'utf8')));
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
          <h2>
            <Title {...section} />
          </h2>
          <Markdown text={section.text} />
          <a class="target" href="#index">
            All runbooks
          </a>
        </section>
      ))}
    </Layout>
  );
}
