// Drives one query as NanoClaw's poll loop does, and prints all that it sees. Each line on stdin is a batch of follow-ups.
import { createInterface } from 'node:readline';

const providers = `${process.argv[2]}/container/agent-runner/src/providers`;
await import(`${providers}/index.ts`);
const { CodexProvider } = await import(`${providers}/codex.ts`);
const say = (seen: unknown) => console.log(JSON.stringify(seen));

const path = process.env.PATH;
const query = new CodexProvider().query({ prompt: process.argv[3], cwd: process.env.HOME });
const followUps = createInterface({ input: process.stdin }).on('line', (line) => {
  for (const message of JSON.parse(line)) say({ pushed: query.push(message) });
});
query.end();
try {
  // A thread's id, and how many notifications a turn has, differ from run to run.
  for await (const { type, text } of query.events) if (type !== 'activity') say({ type, text });
} catch (error) {
  say({ threw: (error as Error).message.split(':')[0] });
}
say({
  aborted: query.abort(),
  pathRestored: process.env.PATH === path,
  signalHandlers: process.listenerCount('SIGTERM'),
});
followUps.close();
process.stdin.destroy();
