import { digest } from '../../core/turns/ids.js';
import { fields } from '../../json.js';
import type { HttpReply, NoReply } from '../http.js';
import type { Message } from './notice.js';
import { answerIn, failureOf, post, type Failure, type Receiver, type Thread } from './receivers.js';

const TELEGRAM_CHARACTERS = 4096;

export interface TelegramSettings {
  apiUrl: string;
  token: string;
  chatId: string;
  /** A topic of a forum group. */
  topic?: number;
}

export class Telegram implements Receiver {
  readonly name = 'telegram';
  readonly fingerprint: string;
  private chatId: string;

  constructor(private readonly settings: TelegramSettings) {
    const { apiUrl, token, chatId, topic } = settings;
    this.fingerprint = digest(apiUrl, token, chatId, ...(topic ? [topic] : [])).slice(0, 4);
    this.chatId = chatId;
  }

  async send(message: Message, thread?: Thread): Promise<Failure | undefined> {
    let reply = await this.post(message, thread);
    // A group that becomes a supergroup gets a new id. Telegram goes on naming it in each refusal, also after a restart.
    const movedTo = fields(answerIn(reply).parameters).migrate_to_chat_id;
    if (typeof movedTo === 'number') {
      this.chatId = String(movedTo);
      reply = await this.post(message, thread);
    }
    const sent = fields(answerIn(reply).result).message_id;
    if (typeof sent === 'number' && this.firstIn(thread) === undefined) thread?.begin(`${this.chatId} ${sent}`);
    return failureOf(reply);
  }

  /** Each chat numbers its own messages, so one in another chat cannot be replied to. */
  private firstIn(thread: Thread | undefined): number | undefined {
    const [chatId, messageId] = thread?.first?.split(' ') ?? [];
    return chatId === this.chatId ? Number(messageId) : undefined;
  }

  private post({ message, severity }: Message, thread: Thread | undefined): Promise<HttpReply | NoReply> {
    const { apiUrl, token, topic } = this.settings;
    const first = this.firstIn(thread);
    return post(`${apiUrl}/bot${token}/sendMessage`, {
      chat_id: this.chatId,
      message_thread_id: topic,
      // With no parse_mode, Telegram shows every character as it is.
      text: message.slice(0, TELEGRAM_CHARACTERS),
      link_preview_options: { is_disabled: true },
      disable_notification: severity !== 'critical',
      reply_parameters: first && { message_id: first, allow_sending_without_reply: true },
    });
  }
}
