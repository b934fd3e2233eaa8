/** Turns on the part of Codex's log that shows hidden retries. Wider filters log tool output and the API key. */
export const codexLogEnv = Object.freeze({
  LOG_FORMAT: 'json',
  RUST_LOG: 'error,codex_core::responses_retry=warn,codex_core::client=warn,codex_otel.trace_safe=info',
});

/** The header of each WebSocket frame received. One segment shorter, this target logs every payload as hex. */
export const FRAME_TARGET = 'tungstenite::protocol::frame::frame';
/**
 * A fixed line as a connection is made, which shows that this filter is in force even if no frame ever comes. Codex
 * 0.138 logs only the first, and 0.177 only the second. At `trace`, the first logs the API key.
 */
export const CONNECTION_TARGETS = ['tungstenite::handshake::client', 'rustls::webpki::anchors'];
/** A span that opens as an HTTP request leaves. */
export const HTTP_TARGET = 'codex_api::endpoint::responses';

/** `codexLogEnv`, and the lines that show whether a request was acknowledged. Each frame adds 2 kB to stderr. */
export const codexFrameLogEnv = Object.freeze({
  ...codexLogEnv,
  RUST_LOG: [
    codexLogEnv.RUST_LOG,
    `${FRAME_TARGET}=trace`,
    `${CONNECTION_TARGETS[0]}=debug`,
    `${CONNECTION_TARGETS[1]}=debug`,
    `${HTTP_TARGET}=info`,
    // Targets match by prefix, and this one logs response headers at `info`.
    `${HTTP_TARGET}_websocket=error`,
  ].join(','),
});
