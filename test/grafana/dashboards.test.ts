import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import { DASHBOARDS, TARGETS } from '../support/dashboards.js';
import { shipped } from '../support/monitoring.js';

// The rules of grafana/dashboard-linter. That the PromQL is valid is for a real Prometheus to say, in test/system.

const DATA_SOURCE = { type: 'prometheus', uid: '${datasource}' };
const ON_TIME_RANGE_CHANGE = 2;
const UNITS = ['short', 's', 'suffix: s', 'bytes', 'percentunit', 'string'];

describe.each(DASHBOARDS)('$file', ({ editable, templating, panels }) => {
  const variable = (name: string) => templating.list.find((candidate) => candidate.name === name);

  test('is not editable, and has a data source variable', () => {
    expect(editable).toBe(false);
    expect(variable('datasource')).toMatchObject({ type: 'datasource', query: 'prometheus', label: 'Data source' });
  });

  test.each(['job', 'instance', 'group'])('has a %s variable', (name) => {
    expect(variable(name)).toMatchObject({
      type: 'query',
      datasource: DATA_SOURCE,
      multi: true,
      includeAll: true,
      allValue: '.+',
      refresh: ON_TIME_RANGE_CHANGE,
    });
  });

  test.each(panels)('$title has a description, a unit and targets', (panel) => {
    expect(panel).toMatchObject({ title: expect.stringMatching(/\w/), datasource: DATA_SOURCE });
    expect(panel.description).toMatch(/\w.*\.$/);
    expect(UNITS).toContain(panel.fieldConfig.defaults.unit);
    expect(panel.targets).not.toEqual([]);
    expect(new Set(panel.targets.map(({ refId }) => refId)).size).toBe(panel.targets.length);
  });

  test('gives each panel an id and a place of its own', () => {
    const cells = panels.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, cell) => `${x + (cell % w)},${y + Math.floor(cell / w)}`),
    );
    expect(new Set(cells).size).toBe(cells.length);
    expect(Math.max(...panels.map(({ gridPos }) => gridPos.x + gridPos.w))).toBe(24);
    expect(new Set(panels.map(({ id }) => id)).size).toBe(panels.length);
  });
});

test.each(TARGETS)('$title $refId follows the variables, and takes counters as rates or increases', ({ expr }) => {
  const selectors = [...expr.matchAll(/(\w+\()?\b((?:turnwatch|process)_\w+|up|ALERTS)\b(\{.*?\})?(\[.*?\])?/g)];
  expect(selectors).not.toEqual([]);
  const faults = selectors.flatMap(([selector, call, name, matchers = '', range]) => {
    const metric = Object.values(METRICS).find((known) => known.name === name.replace(/_(bucket|sum)$/, ''));
    const broken = [
      !matchers.includes('job=~"$job", instance=~"$instance"'),
      metric && 'group' in metric.labels && !matchers.includes('group=~"$group"'),
      metric && metric.type !== 'gauge' && call !== 'rate(' && call !== 'increase(',
      call === 'rate(' && range !== '[$__rate_interval]',
      ![undefined, '[$__rate_interval]', '[$__range]'].includes(range),
    ];
    return broken.some(Boolean) ? selector : [];
  });
  expect(faults).toEqual([]);
});

test('the overview leads with who is waiting and what is open, then acknowledgements, warnings and rescues', () => {
  const { panels } = DASHBOARDS.find(({ file }) => file === 'overview.json');
  const titles = panels.map(({ title }) => title);
  const firstScreen = panels.filter(({ gridPos }) => gridPos.y + gridPos.h <= 14);
  expect(firstScreen.map(({ title }) => title)).toEqual(
    expect.arrayContaining(['Lost or unanswered', 'Longest wait', 'Who is waiting', 'Open incidents', 'Alerts']),
  );
  const order = ['Time to acknowledgement', 'Warnings', 'What came of rescues', 'Turns by outcome'];
  expect(titles.filter((title) => order.includes(title))).toEqual(order);
  const { thresholds, custom } = panels[titles.indexOf('Silence of open turns')].fieldConfig.defaults;
  expect(thresholds.steps.map(({ value }) => value)).toEqual([null, 300, 600]);
  expect(custom.thresholdsStyle.mode).toBe('dashed');
});

test('the data source has the scrape interval, and sends exemplars to turnwatch and Jaeger', () => {
  const [{ jsonData }] = parse(shipped('grafana/provisioning/datasources/turnwatch.yml')).datasources;
  expect(jsonData.timeInterval).toBe(parse(shipped('docker/prometheus.yml')).global.scrape_interval);
  expect(jsonData.exemplarTraceIdDestinations).toMatchObject([
    { name: 'trace_id', url: expect.stringMatching(/\/turns\/\$\$\{__value.raw\}$/) },
    { name: 'trace_id', url: expect.stringMatching(/\/trace\/\$\$\{__value.raw\}$/) },
  ]);
});
