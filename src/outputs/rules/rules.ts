import { stringify } from 'yaml';
import { endingRules, trendRules, waitingRules } from './bot-rules.js';
import { Conditions } from './conditions.js';
import type { Rule } from './rule.js';
import { serviceRules } from './service-rules.js';
import { INSTANCE_PLACEHOLDER, type RuleSettings } from './settings.js';

export interface AlertingRule {
  alert: string;
  expr: string;
  for?: string;
  labels: { severity: string };
  annotations: { summary: string; description: string; runbook_url: string; turns_url?: string };
}

export interface RuleGroup {
  name: string;
  interval: string;
  rules: AlertingRule[];
}

function alertingRule({ alert, expr, for: pending, subject, next }: Rule, settings: RuleSettings): AlertingRule {
  const service = settings.publicUrl.replaceAll(INSTANCE_PLACEHOLDER, '{{ $labels.instance }}');
  return {
    alert: alert.name,
    expr,
    for: pending,
    labels: { severity: alert.severity },
    annotations: {
      summary: alert.summary(`{{ $labels.${subject ?? 'group'} }}`, settings),
      description: next,
      runbook_url: `${settings.runbookUrl ?? `${service}/runbooks`}#${alert.name.toLowerCase()}`,
      turns_url: subject ? undefined : `${service}/?group={{ $labels.group | urlquery }}`,
    },
  };
}

export function ruleGroups(settings: RuleSettings): RuleGroup[] {
  const when = new Conditions(settings);
  const group = (name: string, interval: string, rules: Rule[]): RuleGroup => ({
    name,
    interval,
    rules: rules.map((rule) => alertingRule(rule, settings)),
  });
  return [
    // Its own interval, because Prometheus's default of a minute would be added to the time to a page.
    group('turnwatch-turns', '5s', [...waitingRules(settings, when), ...endingRules(settings, when)]),
    group('turnwatch-trends', '1m', trendRules(settings, when)),
    group('turnwatch-service', '30s', serviceRules(settings, when)),
  ];
}

export function rulesFile(settings: RuleSettings): string {
  const header = '# Printed by "turnwatch rules". For other thresholds or links, see "turnwatch rules --help".\n';
  return header + stringify({ groups: ruleGroups(settings) }, { lineWidth: 0 });
}
