const TARGET = 'tungstenite::protocol::frame::frame';
const FILE =
  '/home/runner/work/codex/codex/.cargo-home/git/checkouts/tungstenite-rs-006aed970da0a0a9/e19950e/src/protocol/frame/frame.rs';

/** The five lines that Codex logs for one WebSocket frame. */
export function frameLines(opcode = 'Data(Text)', length = 56): string[] {
  const messages = [
    `Parsed headers [129, ${length}]`,
    'First: 10000001',
    `Second: ${length.toString(2)}`,
    `Opcode: ${opcode}`,
    'Masked: false',
  ];
  return messages.map((message, index) => {
    const source = { 'log.target': TARGET, 'log.module_path': TARGET, 'log.file': FILE, 'log.line': 149 + index };
    const line = {
      timestamp: '2027-01-04T13:59:16.105035Z',
      level: 'TRACE',
      fields: { message, ...source },
      target: TARGET,
    };
    return `${JSON.stringify(line)}\n`;
  });
}
