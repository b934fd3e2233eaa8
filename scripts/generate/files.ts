import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import { rulesFile } from '../../src/outputs/rules/rules.js';
import { dashboardFile } from './dashboard.js';
import { healthDashboard } from './health.js';
import { metricReference } from './metric-reference.js';
import { overviewDashboard } from './overview.js';
import { ruleTestsFile } from './rule-tests.js';

/** Everything that `npm run generate` writes, by its path from the package's root. */
export function generatedFiles(): Record<string, string> {
  return {
    'alerts/turnwatch.rules.yml': rulesFile(DEFAULT_RULE_SETTINGS),
    'alerts/turnwatch.test.yml': ruleTestsFile(),
    'grafana/dashboards/overview.json': dashboardFile(overviewDashboard()),
    'grafana/dashboards/health.json': dashboardFile(healthDashboard()),
    'docs/metrics.md': metricReference(),
  };
}
