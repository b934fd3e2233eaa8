// A client of real Codex. For each line on stdin it runs a turn, or prints the CPU time that it and Codex have used.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Client } from '../../dist/drill/client.js';
import { spawnWatched } from './watched.mjs';

const [variant, journals, codex, ...args] = process.argv.slice(2);
const child = spawnWatched(variant, journals, codex, args);
const client = new Client(child);
await client.open(process.env.HOME);

function used() {
  const stat = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const { user, system } = process.cpuUsage();
  return { codexMs: (Number(stat[11]) + Number(stat[12])) * 10, clientMs: (user + system) / 1000 };
}

for await (const order of createInterface({ input: process.stdin })) {
  const end = order === 'turn' ? await client.turn('hello', 60_000) : undefined;
  if (end && end !== 'completed') throw new Error(`a turn of the ${variant} client ended in ${end}`);
  console.log(JSON.stringify(end ? {} : used()));
}
await client.stop();
