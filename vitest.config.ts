import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Vitest leaves one core free, which on a machine with two would run one file at a time.
const SIDE_BY_SIDE = Math.max(2, availableParallelism() - 1);

const project = (name: string, include: string[], exclude: string[], testTimeout: number, groupOrder: number) => ({
  test: {
    name,
    include,
    exclude,
    testTimeout,
    hookTimeout: testTimeout,
    sequence: { groupOrder },
    maxWorkers: name === 'system' ? undefined : SIDE_BY_SIDE,
  },
});

export default defineConfig({
  test: {
    projects: [
      // In process, on an injected clock.
      project('unit', ['test/**/*.test.{ts,tsx}'], ['test/live/**', 'test/system/**'], 60_000, 0),
      // The built commands, real Codex and Bun: all that npm installs.
      project('live', ['test/live/**/*.test.ts'], [], 90_000, 1),
      // Prometheus, Alertmanager, Chromium, an OTLP backend and the other tools that .ci/run installs.
      project('system', ['test/system/**/*.test.ts'], [], 600_000, 2),
    ],
  },
});
