// The pages in Chromium. The subjects are imported here, and not run as files of their own, so that they share one browser.
import './pages/filters.js';
import './pages/finding.js';
import './pages/home.js';
import './pages/looks.js';
import './pages/report.js';
import './pages/turn.js';
import './pages/updates.js';
