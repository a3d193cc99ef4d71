import { URLExt } from '@jupyterlab/coreutils';
import type { ServerConnection } from '@jupyterlab/services';
import { Signal } from '@lumino/signaling';

import { Observable } from '../shared/observable';
import type { Changed, FromTab, IndexStatus, Request, ToTab } from './generated';

export type Topic = Changed['topic'];

const LONGEST_PAUSE_MS = 15_000;

/** This tab's websocket to the server. It reconnects for as long as the page is open. */
export class Link {
  readonly index = new Observable<IndexStatus | null>(null);
  /** Emitted on each connection: anything may have changed while there was none. */
  readonly connected = new Signal<this, void>(this);
  readonly changed = new Signal<this, Topic>(this);
  readonly requested = new Signal<this, Request>(this);
  /** The id of a request that the server no longer waits for. */
  readonly cancelled = new Signal<this, number>(this);
  private socket?: WebSocket;
  private prefix = '';
  private pause = 500;

  constructor(private settings: ServerConnection.ISettings) {}

  open(): void {
    const { wsUrl, token, appendToken, WebSocket } = this.settings;
    const query = appendToken && token ? `?token=${encodeURIComponent(token)}` : '';
    this.socket = new WebSocket(URLExt.join(wsUrl, 'mindlake', 'tab') + query);
    this.socket.onmessage = event => this.receive(JSON.parse(event.data));
    this.socket.onclose = () => {
      setTimeout(() => this.open(), this.pause);
      this.pause = Math.min(2 * this.pause, LONGEST_PAUSE_MS);
    };
  }

  send(message: FromTab): void {
    if (this.socket?.readyState === WebSocket.OPEN) {
      this.socket.send(JSON.stringify(message));
    }
  }

  jupyterPath(vaultPath: string): string {
    return this.prefix + vaultPath;
  }

  /** Null for a path outside the vault. */
  vaultPath(jupyterPath: string): string | null {
    return `${jupyterPath}/`.startsWith(this.prefix) ? jupyterPath.slice(this.prefix.length) : null;
  }

  private receive(message: ToTab): void {
    switch (message.type) {
      case 'welcome':
        this.prefix = message.prefix;
        this.pause = 500;
        return this.connected.emit();
      case 'index':
        return this.index.set(message.status);
      case 'changed':
        return this.changed.emit(message.topic);
      case 'request':
        return this.requested.emit(message);
      case 'cancellation':
        return this.cancelled.emit(message.id);
    }
  }
}
