/**
 * What two spellings of one name have in common, in any script. SQLite's NOCASE knows only ASCII. Going through upper
 * case joins "ß" with "ss", and the two forms of the Greek sigma.
 */
export function foldCase(text: string): string {
  return text.normalize('NFKC').toLowerCase().toUpperCase().replace(/\s+/g, ' ').trim();
}
