// The container's side of a session's two databases. TEST_WORKSPACE stands for the /workspace mount.
import { Database } from 'bun:sqlite';
import { writeFileSync } from 'node:fs';

const workspace = process.env.TEST_WORKSPACE!;
let outbound: Database;

function open(name: string, readonly: boolean) {
  const database = new Database(`${workspace}/${name}`, readonly ? { readonly } : undefined);
  database.exec('PRAGMA busy_timeout = 5000');
  return database;
}

/** The caller closes it. */
export const openInboundDb = () => open('inbound.db', true);
export const getOutboundDb = () => (outbound ??= open('outbound.db', false));
export const touchHeartbeat = () => writeFileSync(`${workspace}/.heartbeat`, '');

/** What the last container left half done is picked up again. */
export function clearStaleProcessingAcks() {
  getOutboundDb().run(`DELETE FROM processing_ack WHERE status = 'processing'`);
}
