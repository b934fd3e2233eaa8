import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { packagePath } from '../../src/package.js';
import { generatedFiles } from './files.js';

for (const [path, content] of Object.entries(generatedFiles())) {
  mkdirSync(dirname(packagePath(path)), { recursive: true });
  writeFileSync(packagePath(path), content);
}
