import { withDashes } from '../core/turns/ids.js';

const WHOLE_ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])/g;
/** What stands before a turn's id in Codex's messages, its log and our links: `"turnId":"`, `turn.id=`, `/turns/`. */
const TURN_LABEL = /(?<![a-z])turn(?:s|[ ._-]?id)?\W{1,8}$/;
const LONGEST_LABEL = 20;
/** Each id costs a query, and a pasted page of a log can hold thousands. */
const MAX_IDS = 20;

export interface Reference {
  /** As a turn or thread id, or the beginning of one. */
  dashed: string;
  /** As a trace id, or the beginning of one. */
  plain: string;
  /** The text around it says that it is a turn's id. */
  labelled: boolean;
}

function referenceTo(id: string, labelled: boolean): Reference {
  const plain = id.replaceAll('-', '');
  return { dashed: /^[0-9a-f]{1,32}$/.test(plain) ? withDashes(plain) : id, plain, labelled };
}

/**
 * The ids in what people paste: any letter case, quotes, a link, a `traceparent` or a line from a log. Those labelled
 * as a turn's come first. Text with no whole id in it is taken for the beginning of one.
 */
export function parseReferences(pasted: string): [Reference, ...Reference[]] {
  const lower = pasted.toLowerCase();
  const [first, ...rest] = Array.from(lower.matchAll(WHOLE_ID), ({ 0: id, index }) =>
    referenceTo(id, TURN_LABEL.test(lower.slice(Math.max(0, index - LONGEST_LABEL), index))),
  )
    .sort((a, b) => Number(b.labelled) - Number(a.labelled))
    .slice(0, MAX_IDS);
  return first ? [first, ...rest] : [referenceTo(lower.replace(/^[\s"'`<([#“‘]+|[\s"'`>)\].,…”’]+$/g, ''), false)];
}

/** The likeliest of them. */
export function parseReference(pasted: string): Reference {
  return parseReferences(pasted)[0];
}
