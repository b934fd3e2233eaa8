// A poll loop with NanoClaw's rules for its queue, polling faster than NanoClaw does.
import { setTimeout as pause } from 'node:timers/promises';
import { clearStaleProcessingAcks, touchHeartbeat } from './db/connection.js';
import { getPendingMessages, markCompleted, markProcessing, type MessageInRow } from './db/messages-in.js';
import { writeMessageOut } from './db/messages-out.js';
import { getContinuation, setContinuation } from './db/session-state.js';
import { formatMessages, isRunnerCommand } from './formatter.js';

const POLL_MS = 100;

interface Query {
  push(prompt: string): unknown;
  abort(): unknown;
  events: AsyncIterable<{ type: string; continuation?: string; text?: string | null }>;
}

interface Provider {
  query(input: { prompt: string; continuation?: string; cwd: string }): Query;
}

const idsOf = (rows: MessageInRow[]) => rows.map(({ id }) => id);

/** Rows that are only context wait for one that wakes the agent. */
function dueBatch() {
  const rows = getPendingMessages();
  return rows.some((row) => row.trigger === 1) ? rows : [];
}

/** A follow-up is completed as soon as it is pushed, and a slash command aborts the query. */
function pushFollowUps(query: Query) {
  const timer = setInterval(() => {
    const rows = dueBatch();
    if (rows.some(isRunnerCommand)) {
      clearInterval(timer);
      query.abort();
    } else if (rows.length > 0) {
      markProcessing(idsOf(rows));
      query.push(formatMessages(rows));
      markCompleted(idsOf(rows));
    }
  }, POLL_MS);
  return () => clearInterval(timer);
}

/** The first rows stay `processing` until the first result, so a container that dies before it gets them again. */
async function runQuery(query: Query, first: MessageInRow[], onThread: (thread: string) => void) {
  // What a task's run says, or fails with, goes to no chat.
  const reply = first.every(({ kind }) => kind === 'task') ? () => {} : writeMessageOut;
  const stopPushing = pushFollowUps(query);
  try {
    for await (const event of query.events) {
      touchHeartbeat();
      if (event.type === 'init' && event.continuation) onThread(event.continuation);
      if (event.type !== 'result') continue;
      markCompleted(idsOf(first));
      if (event.text) reply(event.text);
    }
  } catch (error) {
    reply(`Error: ${(error as Error).message}`);
  } finally {
    stopPushing();
  }
}

export async function runPollLoop(provider: Provider, cwd: string) {
  clearStaleProcessingAcks();
  for (; ; await pause(POLL_MS)) {
    const batch = dueBatch();
    if (batch.length === 0) continue;
    markProcessing(idsOf(batch));
    const rows = batch.filter((row) => !isRunnerCommand(row));
    if (rows.length > 0) {
      const query = provider.query({ prompt: formatMessages(rows), continuation: getContinuation('codex'), cwd });
      await runQuery(query, rows, (thread) => setContinuation('codex', thread));
    }
    markCompleted(idsOf(batch));
  }
}
