// Reads a stream of deltas as NanoClaw does, drains stderr, and prints the CPU time that it took.
import { createInterface } from 'node:readline';
import { spawnWatched } from './watched.mjs';

const [variant, journals, command, ...args] = process.argv.slice(2);
const before = process.cpuUsage();
const child = spawnWatched(variant, journals, command, args);
let answer = '';
let logged = 0;
createInterface({ input: child.stdout }).on('line', (line) => (answer += JSON.parse(line).params.delta ?? ''));
child.stderr.on('data', (chunk) => (logged += chunk.length));
if (variant === 'parse again') createInterface({ input: child.stdout }).on('line', (line) => JSON.parse(line));
child.on('close', () => {
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ cpuMs: (user + system) / 1000, characters: answer.length, logged }));
});
