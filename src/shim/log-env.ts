/** Turns on the part of Codex's log that shows hidden retries. Wider filters log tool output and the API key. */
export const codexLogEnv = Object.freeze({
  LOG_FORMAT: 'json',
  RUST_LOG: 'error,codex_core::responses_retry=warn,codex_core::client=warn,codex_otel.trace_safe=info',
});
