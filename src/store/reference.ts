import { withDashes } from '../core/turns/ids.js';

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/;
const TRACE_ID = /(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])/;

export interface Reference {
  /** As a turn or thread id, or the beginning of one. */
  dashed: string;
  /** As a trace id, or the beginning of one. */
  plain: string;
}

/** Finds the id in what people paste: any letter case, quotes, a link, a `traceparent` or a line from a log. */
export function parseReference(pasted: string): Reference {
  const lower = pasted.toLowerCase();
  const id =
    UUID.exec(lower)?.[0] ?? TRACE_ID.exec(lower)?.[0] ?? lower.replace(/^[\s"'`<([#“‘]+|[\s"'`>)\].,…”’]+$/g, '');
  const plain = id.replaceAll('-', '');
  return { dashed: /^[0-9a-f]{1,32}$/.test(plain) ? withDashes(plain) : id, plain };
}
