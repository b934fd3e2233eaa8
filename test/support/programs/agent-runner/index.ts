// The container's entry point. NanoClawTree copies this folder to container/agent-runner/src, beside providers/.
import { runPollLoop } from './poll-loop.js';
import { CodexProvider } from './providers/codex.js';
import './providers/index.js';

await runPollLoop(new CodexProvider(), process.env.HOME!);
