import { stringify } from 'yaml';
import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import { ruleGroups, type AlertingRule } from '../../src/outputs/rules/rules.js';
import { ENDINGS } from './cases/endings.js';
import { LEVELS, SERVICE } from './cases/levels.js';
import type { Labels, RuleCase } from './cases/notation.js';
import { STALLS } from './cases/stalls.js';

export const RULE_CASES: RuleCase[] = [...STALLS, ...ENDINGS, ...LEVELS, ...SERVICE];

/** The time between two samples of a case, and between two evaluations. */
const STEP = '1m';
const RULES = ruleGroups(DEFAULT_RULE_SETTINGS).flatMap(({ rules }) => rules);

/** promtool wants every annotation of an expected alert, word for word. */
function expectedAlert({ labels, annotations }: AlertingRule, seriesLabels: Labels): object {
  const filled = Object.entries(annotations).flatMap(([name, text]) =>
    text ? [[name, text.replace(/\{\{ \$labels\.(\w+).*?\}\}/g, (_, label: string) => seriesLabels[label]!)]] : [],
  );
  return { exp_labels: { ...labels, ...seriesLabels }, exp_annotations: Object.fromEntries(filled) };
}

function promtoolTest({ name, series, expect }: RuleCase): object {
  return {
    name,
    interval: STEP,
    input_series: Object.entries(series).map(([selector, values]) => ({ series: selector, values })),
    alert_rule_test: expect.flatMap(([alertname, minutes, ...firing]) =>
      minutes.map((minute) => ({
        eval_time: `${minute}m`,
        alertname,
        exp_alerts: firing.map((labels) =>
          expectedAlert(
            RULES.find(({ alert }) => alert === alertname)!,
            labels,
          ),
        ),
      })),
    ),
  };
}

export function ruleTestsFile(): string {
  const tests = { rule_files: ['turnwatch.rules.yml'], evaluation_interval: STEP, tests: RULE_CASES.map(promtoolTest) };
  const header = '# Written by "npm run generate" from scripts/generate/cases/. Run with "promtool test rules".\n';
  return header + stringify(tests, { lineWidth: 0, aliasDuplicateObjects: false });
}
