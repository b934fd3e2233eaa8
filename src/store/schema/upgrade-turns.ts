import { upgradeRunState, upgradeTurn, type OldTurn } from './format-1-turn.js';
import type { Statements } from './step.js';

function rewrite(database: Statements, table: string, upgrade: (body: string) => object): void {
  const next = `SELECT key, body FROM ${table} WHERE key > ? ORDER BY key LIMIT 500`;
  for (let rows, after = 0; (rows = database.all<{ key: number; body: string }>(next, after)).length > 0;) {
    for (const { key, body } of rows)
      database.run(`UPDATE ${table} SET body = ? WHERE key = ?`, JSON.stringify(upgrade(body)), (after = key));
  }
}

export function upgradeTurns(database: Statements): void {
  rewrite(database, 'turns', (body) => upgradeTurn(JSON.parse(body) as OldTurn));
  rewrite(database, 'runs', (body) => {
    const run = JSON.parse(body || '{}') as { state?: Parameters<typeof upgradeRunState>[0]; unlisted?: OldTurn[] };
    return { ...run, state: run.state && upgradeRunState(run.state), unlisted: run.unlisted?.map(upgradeTurn) };
  });
}
