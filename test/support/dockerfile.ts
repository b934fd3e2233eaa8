import { cpSync, existsSync, mkdirSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { tempDir } from './files.js';
import { shipped } from './monitoring.js';
import { run } from './processes.js';

export const INSTRUCTIONS = shipped('docker/Dockerfile')
  .replace(/\\\n/g, ' ')
  .split('\n')
  .filter((line) => /^[A-Z]/.test(line))
  .map((line) => /^(\w+) +(.*)$/.exec(line)!.slice(1) as [string, string]);

export function lastArgumentOf(instruction: string) {
  return INSTRUCTIONS.findLast(([name]) => name === instruction)![1];
}

/** Follows the Dockerfile with no engine: each stage is a folder, and absolute paths are taken from there. */
export async function buildOutsideDocker(context: string) {
  const stages = new Map<string, string>();
  let root = '';
  let workdir = '/';
  const inStage = (path: string) => join(root, posix.resolve(workdir, path));
  for (const [instruction, argument] of INSTRUCTIONS) {
    if (instruction === 'FROM') {
      root = tempDir();
      stages.set(`--from=${argument.split(' AS ')[1]}`, root);
      mkdirSync(join(root, 'usr/local/bin'), { recursive: true });
    } else if (instruction === 'WORKDIR') {
      workdir = argument;
      mkdirSync(inStage('.'), { recursive: true });
    } else if (instruction === 'COPY') {
      const words = argument.split(' ');
      const from = stages.has(words[0]!) ? stages.get(words.shift()!)! : context;
      const target = words.pop()!;
      for (const source of words.map((word) => join(from, word))) {
        const intoFolder = statSync(source).isFile() && target.endsWith('/');
        cpSync(source, inStage(intoFolder ? target + basename(source) : target), {
          recursive: true,
          verbatimSymlinks: true,
        });
      }
    } else if (instruction === 'RUN') {
      // npm needs the caller's registry settings, but not those of the npm that is running the tests.
      const env = Object.fromEntries(
        Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache|userconfig)$)/.test(name)),
      );
      const { code, stderr } = await run('sh', ['-ec', argument.replaceAll(' /', ` ${root}/`)], {
        cwd: inStage('.'),
        env,
      });
      if (code !== 0) throw new Error(`RUN ${argument}\n${stderr}`);
    }
  }
  return { root, has: (path: string) => existsSync(join(root, path)) };
}
