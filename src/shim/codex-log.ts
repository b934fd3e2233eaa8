import { count, fields, name, parseLine, text, type Fields } from '../json.js';
import { reasonFor, reasonForRefusal, retryNumber } from './causes.js';
import { CONNECTION_TARGETS, FRAME_TARGET, HTTP_TARGET } from './log-env.js';
import type { Shared } from './protocol.js';
import { Recent } from './recent.js';
import { loggedTool } from './tools.js';

const EVENT_TARGET = 'codex_otel.trace_safe';
/** Codex 0.138 logs a line for every delta, so lines are sifted before they are parsed. */
const WORTH_PARSING =
  /codex\.(websocket_request|websocket_connect|api_request|user_prompt|tool_call_received|tool_result)|response\.completed|prewarm_(build_prompt|resolve)|codex_core::(responses_retry|client)|tungstenite::|rustls::|"new"/;
/** Before 0.155, Codex keeps the socket of a warm-up that it has given up on. */
const KEEPS_DEAD_WARMUP = /^0\.(\d\d|1[0-4]\d|15[0-4])\./;

/** Reads Codex's log on stderr. It is no stable API, so a line that does not fit is passed over. */
export class CodexLog {
  private arrived = false;
  /** When each tool call that has not returned was made. */
  private readonly calls = new Recent<string, number>();

  constructor(private readonly shared: Shared) {}

  line(line: string): void {
    const { recorder, threads } = this.shared;
    if (line.startsWith('Error: ')) return this.lastWords(line);
    // Errors are logged whatever the filter, so only this target proves that the log is on.
    if (!this.arrived && line.includes(`"${EVENT_TARGET}"`)) {
      this.arrived = true;
      recorder.record({ type: 'log' });
    }
    const entry = WORTH_PARSING.test(line) ? parseLine(line) : undefined;
    if (!entry) return;
    const logged = fields(entry.fields);
    const thread = name(logged['conversation.id']);
    if (entry.target === EVENT_TARGET && thread) this.event(threads.clientThread(thread), logged);
    else if (entry.target === 'codex_core::responses_retry') {
      const number = count(logged.retries) || retryNumber(logged.message);
      const turn = name(logged.turn_id);
      recorder.record({ type: 'retry_logged', turn: turn && threads.clientTurn(turn), number, fallback: false });
    } else if (entry.target === 'codex_core::client' && /falling back/i.test(text(logged.message))) {
      recorder.record({ type: 'retry_logged', fallback: true });
    } else this.transportLine(entry, text(logged.message));
  }

  private lastWords(message: string): void {
    const { detail } = reasonForRefusal({ message });
    if (detail) this.shared.recorder.record({ type: 'startup_error', detail });
  }

  private transportLine({ target, span }: Fields, message: string): void {
    const { acknowledgements } = this.shared;
    const leaves = target === HTTP_TARGET && message === 'new' && fields(span).name === 'responses.stream_request';
    if (leaves) acknowledgements.leftOverHttp();
    else if (target === FRAME_TARGET) acknowledgements.frameLine(message.startsWith('Opcode: Data'));
    else if (CONNECTION_TARGETS.includes(text(target))) acknowledgements.filterInForce();
  }

  private event(thread: string, logged: Fields): void {
    const { acknowledgements } = this.shared;
    const failed = logged['error.message'] !== undefined || String(logged.success) === 'false';
    acknowledgements.heardFrom(thread);
    switch (logged['event.name']) {
      case 'codex.startup_phase':
        return this.warmup(thread, logged);
      case 'codex.tool_call_received':
      case 'codex.tool_result':
      case 'codex.tool_result_ready':
        return this.toolCall(thread, logged, failed);
      case 'codex.websocket_connect':
        acknowledgements.connected();
        if (failed) this.request(thread, 'websocket', logged);
        break;
      case 'codex.websocket_request': {
        acknowledgements.aboutToWait(thread);
        const sent = this.request(thread, 'websocket', logged);
        if (!failed) acknowledgements.sentOnWebSocket(thread, sent);
        break;
      }
      case 'codex.api_request':
        // The same event reports side requests, such as the list of models.
        if (!text(logged.endpoint ?? '/responses').includes('responses')) return;
        if (count(logged.attempt) === 0) acknowledgements.namedOverHttp(thread);
        this.request(thread, 'http', logged);
        if (count(logged['http.response.status_code']) > 0 || !failed) acknowledgements.headersCame(thread);
        break;
      case 'codex.sse_event':
        if (logged['event.kind'] !== 'response.completed') return;
        if (!failed) this.response(thread, logged);
        break;
      default:
        return;
    }
    if (failed) this.failure(thread, logged);
  }

  private warmup(thread: string, logged: Fields): void {
    const done = logged['startup.phase'] === 'startup_prewarm_resolve';
    this.shared.recorder.record({ type: 'warmup', thread, done });
    const { acknowledgements } = this.shared;
    if (!done) return acknowledgements.warmupBegan(thread);
    if (logged['startup.status'] === 'ready') acknowledgements.answered(thread);
    acknowledgements.warmupEnded(thread, KEEPS_DEAD_WARMUP.test(text(logged['app.version'])));
  }

  /** Returns when it was sent. An HTTP request is logged only once its headers are in. */
  private request(thread: string, transport: 'websocket' | 'http', logged: Fields): number {
    const sent = this.began(logged);
    const inner = count(logged.attempt) > 0 || undefined;
    this.shared.recorder.record({ type: 'request', thread, transport, sent, inner });
    return sent;
  }

  private response(thread: string, logged: Fields): void {
    const tokens = {
      input: count(logged.input_token_count),
      output: count(logged.output_token_count),
      cached: count(logged.cached_token_count),
      reasoning: count(logged.reasoning_token_count),
    };
    this.shared.acknowledgements.answered(thread);
    this.shared.recorder.record({ type: 'response', thread, tokens });
  }

  private failure(thread: string, logged: Fields): void {
    const reason = reasonFor({
      message: text(logged['error.message']),
      status: logged['http.response.status_code'],
      onUpgrade: logged['event.name'] === 'codex.websocket_connect',
    });
    this.shared.acknowledgements.ended(thread);
    this.shared.recorder.record({ type: 'request_failed', thread, ...reason });
  }

  private toolCall(thread: string, logged: Fields, failed: boolean): void {
    const { recorder, ids } = this.shared;
    const call = { thread, item: ids.of(logged.call_id), ...loggedTool(logged) };
    const key = `${thread} ${call.item}`;
    if (logged['event.name'] === 'codex.tool_call_received') {
      this.calls.set(key, recorder.now);
      return recorder.record({ type: 'tool_called', ...call });
    }
    const calledAt = this.calls.get(key);
    this.calls.delete(key);
    const began = calledAt ?? this.began(logged);
    if (logged['event.name'] === 'codex.tool_result')
      recorder.record({ type: 'tool_returned', ...call, began, failed });
    // A call that is aborted or declined has no result, only the line that says that it is over.
    else if (calledAt !== undefined) recorder.record({ type: 'tool_returned', ...call, began });
  }

  private began(logged: Fields): number {
    return Math.max(0, this.shared.recorder.now - count(logged.duration_ms));
  }
}
