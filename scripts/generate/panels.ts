import * as bargauge from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stats from '@grafana/grafana-foundation-sdk/stat';
import * as tables from '@grafana/grafana-foundation-sdk/table';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

export const DATA_SOURCE: common.DataSourceRef = { type: 'prometheus', uid: '${datasource}' };
/** Few enough that a single event is a bar wide enough to see. */
const BARS = 60;

export interface Link {
  title: string;
  url: string;
}

export interface PanelSpec {
  title: string;
  description: string;
  /** PromQL, by its legend. */
  queries: Record<string, string>;
  /** In twenty-fourths of the screen. */
  width: number;
  /** A count, unless given. */
  unit?: string;
  /** The colour from each value up. */
  steps?: [from: number, color: string][];
  /** The colour of a series, by its name. */
  colors?: Record<string, string>;
  links?: Link[];
}

type AnyPanel = bargauge.PanelBuilder | stats.PanelBuilder | tables.PanelBuilder | timeseries.PanelBuilder;

export function link({ title, url }: Link): dashboard.DashboardLinkBuilder {
  return new dashboard.DashboardLinkBuilder(title).type(dashboard.DashboardLinkType.Link).url(url).targetBlank(true);
}

function described<Panel extends AnyPanel>(
  panel: Panel,
  spec: PanelSpec,
  height: number,
  shape: (query: prometheus.DataqueryBuilder, index: number) => prometheus.DataqueryBuilder,
): Panel {
  const steps = [
    { value: null, color: spec.steps ? 'green' : 'blue' },
    ...(spec.steps ?? []).map(([value, color]) => ({ value, color })),
  ];
  const queries = Object.entries(spec.queries).map(([legend, expr], index) =>
    shape(new prometheus.DataqueryBuilder(), index)
      .datasource(DATA_SOURCE)
      .refId(String.fromCharCode(65 + index))
      .legendFormat(legend)
      .expr(expr),
  );
  panel
    .title(spec.title)
    .description(spec.description)
    .datasource(DATA_SOURCE)
    .targets(queries)
    .span(spec.width)
    .height(height)
    .unit(spec.unit ?? 'short')
    .min(0)
    .thresholds(new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps))
    .dataLinks((spec.links ?? []).map(link));
  if (!spec.unit) panel.decimals(0);
  for (const [name, fixedColor] of Object.entries(spec.colors ?? {}))
    panel.overrideByName(name, [{ id: 'color', value: { mode: 'fixed', fixedColor } }]);
  return panel;
}

function lastValue(): common.ReduceDataOptionsBuilder {
  return new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']);
}

/** A figure as of the end of the time range. */
export function stat(spec: PanelSpec): stats.PanelBuilder {
  return described(new stats.PanelBuilder(), spec, 4, (query) => query.instant())
    .reduceOptions(lastValue())
    .graphMode(common.BigValueGraphMode.None)
    .colorMode(spec.steps ? common.BigValueColorMode.Background : common.BigValueColorMode.None);
}

/** A level for each series, as of the end of the time range. */
export function levels(spec: PanelSpec): bargauge.PanelBuilder {
  const panel = described(new bargauge.PanelBuilder(), spec, 8, (query) => query.instant())
    .reduceOptions(lastValue())
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic);
  const [legend, ...others] = Object.keys(spec.queries);
  // One query may give a lone bar, which Grafana does not name unless told to.
  return others.length > 0 ? panel : panel.displayName(legend!.replace(/\{\{(\w+)\}\}/g, '${__field.labels.$1}'));
}

/** A row for each series of one query. `columns` has the heading of each label to show, and of `Value`. */
export function table(spec: PanelSpec, columns: Record<string, string>): tables.PanelBuilder {
  const names = Object.keys(columns);
  const indexByName = Object.fromEntries(names.map((name, index) => [name, index]));
  // A unit on the whole table would also be applied to labels, and turn a group's name into a date.
  const panel = described(new tables.PanelBuilder(), { ...spec, unit: 'string' }, 8, (query) =>
    query.instant().format(prometheus.PromQueryFormat.Table),
  )
    .withTransformation({ id: 'filterFieldsByName', options: { include: { names } } })
    .withTransformation({ id: 'organize', options: { indexByName, renameByName: columns } })
    .noValue('None');
  return columns.Value ? panel.overrideByName(columns.Value, [{ id: 'unit', value: spec.unit }]) : panel;
}

/** Values over time, with a dashed line at each of the `steps`. */
export function lines(spec: PanelSpec & { exemplars?: boolean }): timeseries.PanelBuilder {
  const marks = spec.steps ? common.GraphThresholdsStyleMode.Dashed : common.GraphThresholdsStyleMode.Off;
  return described(new timeseries.PanelBuilder(), spec, 8, (query, index) =>
    query.range().exemplar(spec.exemplars === true && index === 0),
  )
    .fillOpacity(10)
    .showPoints(common.VisibilityMode.Never)
    .thresholdsStyle(new common.GraphThresholdsStyleConfigBuilder().mode(marks))
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi))
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    );
}

export function bars(spec: Parameters<typeof lines>[0]): timeseries.PanelBuilder {
  return lines(spec)
    .drawStyle(common.GraphDrawStyle.Bars)
    .barAlignment(common.BarAlignment.Before)
    .lineWidth(0)
    .fillOpacity(70)
    .maxDataPoints(BARS);
}

/** Events over time, stacked. */
export function counts(spec: PanelSpec): timeseries.PanelBuilder {
  return bars(spec).axisSoftMax(2).stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal));
}
