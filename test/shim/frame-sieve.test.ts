import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameSieve } from '../../src/shim/frame-sieve.js';
import { codexFrameLogEnv, codexLogEnv } from '../../src/shim/log-env.js';
import { frameLines } from '../support/frames.js';

test('the filters are exactly those that have been searched for leaks', () => {
  const plain = 'error,codex_core::responses_retry=warn,codex_core::client=warn,codex_otel.trace_safe=info';
  expect(codexLogEnv).toEqual({ LOG_FORMAT: 'json', RUST_LOG: plain });
  expect(codexFrameLogEnv.LOG_FORMAT).toBe('json');
  expect(codexFrameLogEnv.RUST_LOG.split(',')).toEqual([
    ...plain.split(','),
    'tungstenite::protocol::frame::frame=trace',
    'tungstenite::handshake::client=debug',
    'rustls::webpki::anchors=debug',
    'codex_api::endpoint::responses=info',
    'codex_api::endpoint::responses_websocket=error',
  ]);
});

const logged = (level: string, target: string, message = 'new') =>
  `${JSON.stringify({ timestamp: '2027-01-04T13:59:16.105035Z', level, fields: { message }, target })}\n`;

const ours = fc.oneof(
  fc.tuple(fc.constantFrom('Data(Text)', 'Control(Ping)'), fc.nat(126), fc.boolean()).map(([opcode, length, spaced]) =>
    frameLines(opcode, length)
      .join('')
      .replaceAll('":', spaced ? '" : ' : '":'),
  ),
  fc.constantFrom(logged('INFO', 'codex_api::endpoint::responses'), logged('DEBUG', 'rustls::webpki::anchors')),
);
const theirs = fc.oneof(
  fc.nat(90).map((length) => `${'{'.padEnd(length, 'T')}\n`),
  fc.string({ unit: 'grapheme' }).map((text) => `${text}\n`),
  fc.constantFrom(
    logged('ERROR', 'codex_api::endpoint::responses'),
    logged('ERROR', 'codex_api::endpoint::responses_websocket'),
    logged('TRACE', 'another::frame'),
    logged('INFO', 'codex_otel.trace_safe', frameLines()[3]),
    logged('INFO', 'codex_otel.trace_safe', 'long '.repeat(2000)),
  ),
);
const piece = fc.oneof(
  ours.map((text) => ({ text, ours: true })),
  theirs.map((text) => ({ text, ours: false })),
);

/** D for each run of data frames, and . for each of the client's own lines. */
const outline = (text: string) =>
  text
    .split('\n')
    .map((line) =>
      /"Opcode: Data\(Text\)"/.test(line) ? 'D' : /tungstenite|rustls|INFO.*::responses/.test(line) ? '' : '.',
    )
    .join('')
    .replace(/D+/g, 'D');

test('however stderr is cut, the client gets every other byte, and the reader sees data frames in their order', () => {
  const cuts = fc.array(fc.oneof(fc.integer({ min: 1, max: 500 }), fc.integer({ min: 1, max: 20_000 })), {
    minLength: 1,
  });
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 40 }),
      cuts,
      fc.constantFrom('', '{"cut', 'cut'),
      (pieces, sizes, last) => {
        const stream = pieces.map(({ text }) => text).join('');
        const bytes = Buffer.from(stream + last);
        const [shown, passed]: Buffer[][] = [[], []];
        const sieve = new FrameSieve({
          bytes: (part) => shown!.push(Buffer.from(part)),
          dataFrame: () => shown!.push(Buffer.from(frameLines()[3]!)),
        });
        for (let start = 0, cut = 0; start < bytes.length;) {
          const chunk = Buffer.from(bytes.subarray(start, (start += sizes[cut++ % sizes.length]!)));
          passed!.push(sieve.push(chunk));
          // The host may reuse its buffer.
          chunk.fill(0);
        }
        const expected = pieces.flatMap(({ text, ours: hidden }) => (hidden ? [] : text)).join('');
        expect(Buffer.concat([...passed!, sieve.end()]).toString()).toBe(expected + last);
        expect(outline(Buffer.concat(shown!).toString())).toBe(outline(stream));
      },
    ),
    { seed: 5, numRuns: 300 },
  );
});

test('a prompt with no line end is passed on at once', () => {
  expect(new FrameSieve({ bytes() {}, dataFrame() {} }).push(Buffer.from('Password: ')).toString()).toBe('Password: ');
});
