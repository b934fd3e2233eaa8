import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './files.js';
import { shipped } from './monitoring.js';

/** The committed dashboards, each without its row headings. */
export const DASHBOARDS = readdirSync(join(ROOT, 'grafana/dashboards')).map((file) => {
  const dashboard = JSON.parse(shipped(`grafana/dashboards/${file}`));
  return { ...dashboard, file, panels: dashboard.panels.filter(({ type }) => type !== 'row') };
});

export const PANELS = DASHBOARDS.flatMap(({ panels }) => panels);

export const TARGETS = PANELS.flatMap(({ title, targets }) => targets.map((target) => ({ ...target, title })));

/** The links of a dashboard and of its panels to one of its address variables. */
export function linksTo(variable: string): string[] {
  return JSON.stringify(DASHBOARDS).match(new RegExp(`(?<="\\$\\{${variable}:raw\\})[^"]*`, 'g')) ?? [];
}
