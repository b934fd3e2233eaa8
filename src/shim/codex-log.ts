import { count, fields, name, parseLine, text, type Fields } from '../json.js';
import { reasonFor, retryNumber } from './causes.js';
import type { Recorder } from './recorder.js';

/** Codex 0.138 logs a line for every delta, so lines are sifted before they are parsed. */
const WORTH_PARSING =
  /codex\.(websocket_request|websocket_connect|api_request)|response\.completed|prewarm_(build_prompt|resolve)|codex_core::(responses_retry|client)/;

/** Reads Codex's log on stderr. It is no stable API, so a line that does not fit is passed over. */
export class CodexLog {
  private arrived = false;

  constructor(private readonly recorder: Recorder) {}

  line(line: string): void {
    // Errors are logged whatever the filter, so only this target proves that the log is on.
    if (!this.arrived && line.includes('"codex_otel.trace_safe"')) {
      this.arrived = true;
      this.recorder.record({ type: 'log' });
    }
    const entry = WORTH_PARSING.test(line) ? parseLine(line) : undefined;
    if (!entry) return;
    const logged = fields(entry.fields);
    const thread = name(logged['conversation.id']);
    if (entry.target === 'codex_otel.trace_safe' && thread) this.event(thread, logged);
    else if (entry.target === 'codex_core::responses_retry') {
      const number = count(logged.retries) || retryNumber(logged.message);
      this.recorder.record({ type: 'retry_logged', turn: name(logged.turn_id), number, fallback: false });
    } else if (entry.target === 'codex_core::client' && /falling back/i.test(text(logged.message))) {
      this.recorder.record({ type: 'retry_logged', fallback: true });
    }
  }

  private event(thread: string, logged: Fields): void {
    const failed = logged['error.message'] !== undefined || String(logged.success) === 'false';
    switch (logged['event.name']) {
      case 'codex.startup_phase': {
        const done = logged['startup.phase'] === 'startup_prewarm_resolve';
        this.recorder.record({ type: 'warmup', thread, done });
        return;
      }
      case 'codex.websocket_connect':
        if (failed) this.request(thread, 'websocket', logged);
        break;
      case 'codex.websocket_request':
        this.request(thread, 'websocket', logged);
        break;
      case 'codex.api_request':
        // The same event reports side requests, such as the list of models.
        if (!text(logged.endpoint ?? '/responses').includes('responses')) return;
        this.request(thread, 'http', logged);
        break;
      case 'codex.sse_event':
        if (logged['event.kind'] !== 'response.completed') return;
        if (!failed) this.response(thread, logged);
        break;
      default:
        return;
    }
    if (!failed) return;
    const reason = reasonFor({
      message: text(logged['error.message']),
      status: logged['http.response.status_code'],
      onUpgrade: logged['event.name'] === 'codex.websocket_connect',
    });
    this.recorder.record({ type: 'request_failed', thread, ...reason });
  }

  private request(thread: string, transport: 'websocket' | 'http', logged: Fields): void {
    // An HTTP request is logged only once its headers are in.
    const sent = Math.max(0, this.recorder.now - count(logged.duration_ms));
    this.recorder.record({ type: 'request', thread, transport, sent, inner: count(logged.attempt) > 0 || undefined });
  }

  private response(thread: string, logged: Fields): void {
    const tokens = {
      input: count(logged.input_token_count),
      output: count(logged.output_token_count),
      cached: count(logged.cached_token_count),
      reasoning: count(logged.reasoning_token_count),
    };
    this.recorder.record({ type: 'response', thread, tokens });
  }
}
