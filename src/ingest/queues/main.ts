// The process that reads NanoClaw's databases. It ends when its parent does.
import { Worker } from 'node:worker_threads';
import { answer } from './answer.js';
import type { Request } from './requests.js';

new Worker(new URL('./watchdog.js', import.meta.url), { workerData: process.ppid }).unref();
process.on('message', (request: Request) => process.send!(answer(request)));
process.send!('ready');
