import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import type * as stats from '@grafana/grafana-foundation-sdk/stat';
import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import { DATA_SOURCE, link, stat, type Link } from './panels.js';
import { orZero, TARGETS, UP } from './queries.js';

const TAG = 'turnwatch';

export type Panels = Builder<dashboard.Panel>[];

/** A page of turnwatch's own. */
export function page(title: string, path: string): Link {
  return { title, url: `\${turnwatch_url:raw}${path}` };
}

function labelVariable(label: string, series: string): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(label)
    .label(label)
    .datasource(DATA_SOURCE)
    .query(`label_values(${series}, ${label})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalCaseInsensitiveAsc)
    .multi(true)
    .includeAll(true)
    .allValue('.+')
    .current({ text: 'All', value: '$__all' });
}

function addressVariable(name: string, label: string, url: string): dashboard.TextBoxVariableBuilder {
  return new dashboard.TextBoxVariableBuilder(name)
    .label(label)
    .description('Where links lead, as your browser reaches it.')
    .defaultValue(url)
    .current({ text: url, value: url });
}

/** What both dashboards share: variables, links and settings. */
export function newDashboard(
  uid: string,
  title: string,
  description: string,
  rows: Record<string, Panels>,
): dashboard.DashboardBuilder {
  const builder = new dashboard.DashboardBuilder(title)
    .uid(uid)
    .description(description)
    .tags([TAG])
    .readonly()
    .refresh('30s')
    .time({ from: 'now-24h', to: 'now' })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .variables([
      new dashboard.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'),
      labelVariable('job', METRICS.buildInfo.name).label('Job'),
      labelVariable('instance', `${METRICS.buildInfo.name}{job=~"$job"}`).label('Instance'),
      // Not every Grafana escapes a quote, which would end the string in each query. Such a group shows under All.
      labelVariable('group', `${METRICS.openTurns.name}{${TARGETS}}`).label('Group').regex('/^[^"]+$/'),
      addressVariable('turnwatch_url', 'turnwatch', DEFAULT_RULE_SETTINGS.publicUrl),
      addressVariable('jaeger_url', 'Jaeger', 'http://127.0.0.1:16686'),
    ])
    .links([
      new dashboard.DashboardLinkBuilder('Dashboards')
        .type(dashboard.DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true)
        .keepTime(true),
      link(page('Turns', '/')),
      link({ title: 'Traces', url: '${jaeger_url:raw}/search?service=turnwatch' }),
      link(page('Runbooks', '/runbooks')),
    ]);
  for (const [heading, panels] of Object.entries(rows)) {
    builder.withRow(new dashboard.RowBuilder(heading));
    for (const panel of panels) builder.withPanel(panel);
  }
  return builder;
}

/** Comes first on both dashboards, because every zero beside it is worthless while it is red. */
export function upStat(width: number): stats.PanelBuilder {
  return stat({
    title: 'turnwatch',
    description: 'Whether Prometheus can scrape every chosen instance. While it cannot, the zeros here mean nothing.',
    queries: { up: orZero(`min(${UP})`) },
    width,
    steps: [],
  }).mappings([
    {
      type: dashboard.MappingType.ValueToText,
      options: { 0: { text: 'DOWN', color: 'red' }, 1: { text: 'up', color: 'green' } },
    },
  ]);
}

export function dashboardFile(builder: dashboard.DashboardBuilder): string {
  const built = builder.build();
  // The SDK gives panels no ids, and Grafana's links to a panel need them.
  const panels = built.panels!.map((panel, index) => ({ ...panel, id: index + 1 }));
  // It also puts every link away in a menu, and has no way to say otherwise.
  const links = built.links!.map((shown) => ({ ...shown, placement: undefined }));
  return `${JSON.stringify({ ...built, panels, links }, null, 2)}\n`;
}
