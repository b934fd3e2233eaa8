import type { FactOf } from '../../journal/facts.js';
import { MAX_MESSAGES } from '../../journal/format.js';
import { count } from '../../json.js';

type PromptFacts = Pick<FactOf<'prompt'>, 'messages' | 'task'>;

/** NanoClaw puts chat messages first and escapes look-alikes in them. It does not escape what follows them. */
const AFTER_CHAT = /<(task|webhook|system_response)[\s>]/;

/** The numbers of the chat messages in one of NanoClaw's prompts, and whether it is a scheduled task instead. */
export function readPrompt(prompt: string): PromptFacts {
  const rest = AFTER_CHAT.exec(prompt);
  const chat = prompt.slice(0, rest?.index);
  const tags = [...chat.matchAll(/<message id="(\d{1,12})"/g)];
  return {
    messages: tags.slice(0, MAX_MESSAGES).map((tag) => count(tag[1])),
    task: (rest?.[1] === 'task' && !chat.includes('<message ')) || undefined,
  };
}
