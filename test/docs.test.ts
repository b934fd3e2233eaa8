import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/files.js';

const manual = readdirSync(join(ROOT, 'docs')).flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : []));
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

/** As GitHub makes them from headings. */
function anchorsOf(path: string) {
  const headings = [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => heading!.toLowerCase());
  const explicit = [...read(path).matchAll(/<a id="([^"]+)"/g)].map(([, id]) => id!);
  return [...headings.map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-')), ...explicit];
}

test.each(['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...manual])('every link in %s leads somewhere', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README lists every page of the manual', () => {
  expect(manual.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});
