import { getOutboundDb } from './connection.js';

export function getContinuation(provider: string): string | undefined {
  return getOutboundDb().query('SELECT value FROM session_state WHERE key = ?').get(`continuation:${provider}`)?.value;
}

export function setContinuation(provider: string, id: string) {
  const row = [`continuation:${provider}`, id, new Date().toISOString()];
  getOutboundDb().run('INSERT OR REPLACE INTO session_state VALUES (?, ?, ?)', row);
}
