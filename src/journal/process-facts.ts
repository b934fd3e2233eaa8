import type { Fact } from './facts.js';

/** The facts that describe a process, and so hold for each of its turns. The shim bundles this file. */
export const PROCESS_FACTS: ReadonlySet<Fact['type']> = new Set(['journal', 'codex', 'log', 'frames', 'rescue_rules']);
