// Uses `turnwatch/shim` as the manual says: one turn, with a steer for each line on stdin.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { codexLogEnv, watchCodex } from 'turnwatch/shim';
import { Client } from '../../../dist/drill/client.js';

const [codex, journals, prompt, turnTimeoutSeconds, group = 'family'] = process.argv.slice(2);
const child = spawn(codex, ['app-server'], { env: { ...process.env, ...codexLogEnv } });
watchCodex(child, { journals, group, turnTimeoutSeconds: Number(turnTimeoutSeconds) });
const client = new Client(child);
createInterface({ input: process.stdin }).on('line', (line) => void client.steer(line));
await client.open(process.env.HOME);
console.log(await client.turn(prompt, turnTimeoutSeconds * 1000));
await client.stop();
process.stdin.destroy();
