import { UUID } from '@lumino/coreutils';

import { type Client, isDisconnection, messageOf, Refusal } from '../api/client';
import type {
  Attachment,
  Exchange,
  Question,
  Scope,
  Transcript,
  TurnEvent,
} from '../api/generated';
import type { Link } from '../api/link';
import { confirmed } from '../shared/confirmed';
import { Observable } from '../shared/observable';

export type ScopeKind = Scope['kind'];

export interface ChatState {
  id: string;
  kind: ScopeKind;
  /** Fixed by the first message. Until then the scope follows the screen. */
  scope: Scope | null;
  temporary: boolean;
  exchanges: Exchange[];
}

const STORAGE_KEY = 'jupyter-mindlake:chat';

export function hasEnded({ events }: Exchange): boolean {
  return ['done', 'error'].includes(events.at(-1)?.type ?? '');
}

export function isAnswering({ exchanges }: ChatState): boolean {
  return exchanges.length > 0 && !hasEnded(exchanges[exchanges.length - 1]);
}

/** The chat on show. The server holds it, so a reload picks it up again, even in mid-answer. */
export class ChatStore {
  readonly state = new Observable<ChatState>(emptyChat('vault'));
  readonly draft = new Observable('');
  /** Set to start dictation as soon as the message box is on show. */
  readonly wantsToListen = new Observable(false);
  /** What the message box shows beside the draft. */
  readonly attachments = new Observable<Attachment[]>([]);
  private isSending = false;
  private following?: AbortController;

  constructor(
    private client: Client,
    link: Link,
  ) {
    link.connected.connect(() => this.resume());
  }

  /** False if there is no such chat. */
  async open(id: string): Promise<boolean> {
    const transcript = await this.client.call('transcript', { chat: id });
    if (transcript) {
      this.adopt(id, transcript);
    }
    return transcript !== null;
  }

  /** A new chat is temporary if the one on show is, unless `options` say otherwise. */
  startNew(options: Partial<Pick<ChatState, 'kind' | 'scope' | 'temporary'>> = {}): void {
    const { kind, temporary } = this.state.get();
    void this.stop();
    this.show({
      ...emptyChat(['task', 'calendar'].includes(kind) ? 'vault' : kind),
      temporary,
      ...options,
    });
  }

  addToDraft(text: string): void {
    this.draft.set([this.draft.get(), text].filter(Boolean).join('\n'));
  }

  attach(attachment: Attachment): void {
    const others = this.attachments
      .get()
      .filter(a => JSON.stringify(a) !== JSON.stringify(attachment));
    this.attachments.set([...others, attachment]);
  }

  async send(text: string, scope: Scope, attachments: Attachment[]): Promise<void> {
    await this.submit(text, scope, attachments, false);
  }

  async retry(): Promise<void> {
    const { exchanges, scope } = this.state.get();
    const { question, attachments } = exchanges[exchanges.length - 1];
    await this.submit(question, scope!, attachments, true);
  }

  async stop(): Promise<void> {
    const chat = this.state.get();
    if (isAnswering(chat)) {
      await this.client.call('stop', { chat: chat.id });
    }
  }

  /** Catch up with what the server holds, unless the chat on show has moved on meanwhile. */
  private async resume(): Promise<void> {
    const id = sessionStorage.getItem(STORAGE_KEY);
    const before = this.state.get();
    if (!id || this.isSending) {
      return;
    }
    const transcript = await this.client.call('transcript', { chat: id }).catch(() => null);
    if (this.state.get() !== before) {
      return;
    }
    if (transcript) {
      this.adopt(id, transcript);
    } else if (isAnswering(before)) {
      this.append({ type: 'error', message: 'The server restarted during this answer.' });
    }
  }

  private adopt(id: string, transcript: Transcript): void {
    this.show({ id, kind: transcript.scope.kind, ...transcript });
    void this.follow();
  }

  private async submit(
    text: string,
    scope: Scope,
    attachments: Attachment[],
    retry: boolean,
  ): Promise<void> {
    const chat = this.state.get();
    const earlier = retry ? chat.exchanges.slice(0, -1) : chat.exchanges;
    this.show({
      ...chat,
      scope,
      exchanges: [...earlier, { question: text, events: [], attachments }],
    });
    const { id, temporary } = chat;
    this.isSending = true;
    try {
      await this.deliver({
        text,
        chat: id,
        scope,
        temporary,
        retry,
        attachments,
        can_approve: true,
      });
    } catch (error) {
      return this.append({ type: 'error', message: messageOf(error) });
    } finally {
      this.isSending = false;
    }
    await this.follow();
  }

  private async deliver(question: Partial<Question>): Promise<void> {
    try {
      await this.client.call('send', { question });
    } catch (error) {
      if (!(error instanceof Refusal && error.kind === 'ConsentError')) {
        throw error;
      }
      if (!(await confirmed('Go on in the cloud?', error.message, { warn: 'Send it' }))) {
        throw error;
      }
      await this.client.call('send', { question: { ...question, may_leave: true } });
    }
  }

  private show(chat: ChatState): void {
    this.following?.abort();
    sessionStorage.setItem(STORAGE_KEY, chat.id);
    this.state.set(chat);
  }

  private async follow(): Promise<void> {
    const chat = this.state.get();
    if (!isAnswering(chat)) {
      return;
    }
    this.following?.abort();
    const { signal } = (this.following = new AbortController());
    const start = chat.exchanges[chat.exchanges.length - 1].events.length;
    try {
      for await (const event of this.client.stream('follow', { chat: chat.id, start }, signal)) {
        if (!signal.aborted) {
          this.append(event);
        }
      }
    } catch (error) {
      if (signal.aborted) {
        return;
      }
      if (isDisconnection(error)) {
        // The turn goes on in the server, so it is picked up where it was left.
        setTimeout(() => signal.aborted || this.follow(), 2000);
      } else {
        this.append({ type: 'error', message: messageOf(error) });
      }
    }
  }

  private append(event: TurnEvent): void {
    const chat = this.state.get();
    const last = chat.exchanges.at(-1);
    if (last) {
      const exchanges = chat.exchanges.with(-1, { ...last, events: [...last.events, event] });
      this.state.set({ ...chat, exchanges });
    }
  }
}

function emptyChat(kind: ScopeKind): ChatState {
  return { id: UUID.uuid4(), kind, scope: null, temporary: false, exchanges: [] };
}
