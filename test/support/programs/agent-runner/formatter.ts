import type { MessageInRow } from './db/messages-in.js';

const textOf = (row: MessageInRow): string => JSON.parse(row.content).text ?? '';
const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

export const isRunnerCommand = (row: MessageInRow) => textOf(row).startsWith('/');

export function formatMessages(rows: MessageInRow[]) {
  const parts = rows.map((row) => {
    const { sender, prompt } = JSON.parse(row.content);
    if (row.kind === 'task') return `<task time="now">Instructions:\n${prompt}</task>`;
    return `<message id="${row.seq}" sender="${escaped(sender)}">${escaped(textOf(row))}</message>`;
  });
  return ['<context timezone="UTC" />', ...parts].join('\n');
}
