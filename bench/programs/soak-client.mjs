// Runs turns on real Codex under the shim until stdin ends, with a new process and thread every 100 turns.
import { spawn } from 'node:child_process';
import { setTimeout as pause } from 'node:timers/promises';
import { codexLogEnv, watchCodex } from 'turnwatch/shim';
import { Client } from '../../dist/drill/client.js';

const [journals, codex] = process.argv.slice(2);
const state = { running: true, turns: 0 };
process.stdin.resume().on('end', () => (state.running = false));
while (state.running) {
  const child = spawn(codex, ['app-server'], { env: { ...process.env, ...codexLogEnv } });
  watchCodex(child, { journals, group: `group-${state.turns % 7}` });
  const client = new Client(child);
  await client.open(process.env.HOME);
  for (let turn = 0; turn < 100 && state.running; turn++, state.turns++) {
    await client.turn('hello', 60_000);
    await pause(100);
  }
  await client.stop();
}
console.log(state.turns);
