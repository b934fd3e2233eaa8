const MARK = 'MARK_';
const BYTES = [...Buffer.from(MARK)];
const SPELLINGS = new RegExp(
  [MARK, BYTES.map((byte) => byte.toString(16)).join('[ ,]*'), BYTES.join(', ?')].join('|'),
  'gi',
);

/** Each place where marked text shows: plain, as hex, or as a list of bytes. */
export function marksIn(text: string): string[] {
  return [...text.matchAll(SPELLINGS)].map(({ index }) => text.slice(index, index + 40));
}
