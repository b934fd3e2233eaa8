import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import { packagePath, VERSION } from '../../package.js';

const TYPES = {
  'pages.css': 'text/css; charset=utf-8',
  'pages.js': 'text/javascript; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

/** The version keeps a browser from using an old script with a new page. */
export function assetPath(name: keyof typeof TYPES, versioned: boolean = true): string {
  return `assets/${name}${versioned ? `?v=${VERSION}` : ''}`;
}

/** Serves what the build makes of the `browser` folder. */
export function registerAssets(app: FastifyInstance): void {
  for (const [name, type] of Object.entries(TYPES)) {
    app.get(`/assets/${name}`, { config: { open: true } }, async (_request, reply) => {
      const content = await readFile(packagePath(`dist/assets/${name}`));
      return reply.type(type).header('cache-control', 'private, max-age=3600').send(content);
    });
  }
}
