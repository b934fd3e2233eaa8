// Reads a stream of deltas as NanoClaw does, and prints the CPU time that it took.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { watchCodex } from 'turnwatch/shim';

const [variant, journals, ...producer] = process.argv.slice(2);
const before = process.cpuUsage();
const child = spawn(producer[0], producer.slice(1));
if (variant === 'shim') watchCodex(child, { journals, group: 'bench' });
let answer = '';
createInterface({ input: child.stdout }).on('line', (line) => (answer += JSON.parse(line).params.delta ?? ''));
if (variant === 'parse again') createInterface({ input: child.stdout }).on('line', (line) => JSON.parse(line));
child.on('close', () => {
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ cpuMs: (user + system) / 1000, characters: answer.length }));
});
