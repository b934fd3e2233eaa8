// Runs plain turns on real Codex, and prints the CPU time per turn of this client and of Codex.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { codexLogEnv, watchCodex } from 'turnwatch/shim';
import { Client } from '../../dist/drill/client.js';

const [journals, turns, codex, ...args] = process.argv.slice(2);
const child = spawn(codex, args, { env: { ...process.env, ...(journals && codexLogEnv) } });
if (journals) watchCodex(child, { journals, group: 'bench' });
const client = new Client(child);
await client.open(process.env.HOME);

function used() {
  const stat = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const { user, system } = process.cpuUsage();
  return { codex: (Number(stat[11]) + Number(stat[12])) * 10, client: (user + system) / 1000 };
}

const before = used();
for (let turn = 0; turn < turns; turn++) {
  if ((await client.turn('hello', 60_000)) !== 'completed') throw new Error('a turn did not complete');
}
// Codex exports in batches.
await pause(1500);
const after = used();
console.log(
  JSON.stringify({ codexMs: (after.codex - before.codex) / turns, clientMs: (after.client - before.client) / turns }),
);
await client.stop();
