import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Lines } from '../../src/shim/lines.js';
import { Outline } from '../../src/shim/outline.js';

function inPieces(bytes: Buffer, sizes: number[], push: (piece: Buffer) => void) {
  for (let start = 0, index = 0; start < bytes.length; index++)
    push(bytes.subarray(start, (start += sizes[index % sizes.length]!)));
}

const sizes = fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 1, maxLength: 8 });

test('lines are cut at LF alone, wherever the chunks end', () => {
  const line = fc
    .array(fc.constantFrom('a', 'é', '😀', '\u2028', '\r', '\u001b[0m', '"'))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(line), fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }), (lines, pieces) => {
      const seen: string[] = [];
      const reader = new Lines({ line: (text) => seen.push(text) });
      inPieces(Buffer.from(`${lines.map((text) => `${text}\n`).join('')}unfinished`), pieces, (piece) =>
        reader.push(piece),
      );
      expect(seen).toEqual(lines);
    }),
    { seed: 1 },
  );
});

test('an outline is valid JSON that keeps the short fields on both sides of the bulk', () => {
  const awkward = fc.array(fc.constantFrom('\\', '"', '\u0001', 'é', '{', ']', ',', 'u', 'abc'), {
    minLength: 1,
    maxLength: 6,
  });
  const long = fc
    .tuple(awkward, fc.integer({ min: 700, max: 5000 }))
    .map(([parts, times]) => parts.join('').repeat(times));
  const bulk = fc.oneof(
    long,
    fc.jsonValue({ maxDepth: 10 }),
    fc.array(fc.oneof(long, fc.jsonValue()), { minLength: 14, maxLength: 24 }),
  );
  fc.assert(
    fc.property(bulk, long, sizes, (output, text, pieces) => {
      const outline = new Outline();
      const line = JSON.stringify({
        method: 'm',
        params: { item: { id: 'i', output, text, status: 'failed' }, turnId: 't' },
      });
      inPieces(Buffer.from(line), pieces, (piece) => outline.push(piece));
      const parsed = JSON.parse(outline.toString());
      expect(parsed).toMatchObject({ method: 'm', params: { item: { id: 'i', status: 'failed' }, turnId: 't' } });
      expect(parsed.params.item.text.slice(0, 1024)).toBe(text.slice(0, 1024));
    }),
    { seed: 2, numRuns: 200 },
  );
});

test('a huge line reaches the reader small, and the next line whole', () => {
  const seen: string[] = [];
  const reader = new Lines({ line: (text) => seen.push(text) });
  const turns = Array.from({ length: 20_000 }, () => ({ items: [{ text: 'x'.repeat(200) }] }));
  inPieces(
    Buffer.from(`${JSON.stringify({ result: { thread: { turns, id: 't' } }, id: 2 })}\nnext\n`),
    [65_536],
    (piece) => reader.push(piece),
  );
  expect(seen[0]!.length).toBeLessThan(10_000);
  expect(JSON.parse(seen[0]!)).toMatchObject({ id: 2, result: { thread: { id: 't' } } });
  expect(seen[1]).toBe('next');
});
