// The process that reads NanoClaw's databases. It ends when its parent does.
import { answer } from './answer.js';
import type { Request } from './requests.js';

process.on('message', (request: Request) => process.send!(answer(request)));
process.send!('ready');
