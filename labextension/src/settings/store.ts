import { type Client, messageOf } from '../api/client';
import type { Setup } from '../api/generated';
import type { Link } from '../api/link';
import { Observable } from '../shared/observable';

/** The settings and what follows from them. Undefined until the server has first answered. */
export class SetupStore extends Observable<Setup | undefined> {
  /** Why the last request for them failed. */
  readonly problem = new Observable<string | undefined>(undefined);
  private asking?: AbortController;

  constructor(
    private client: Client,
    link: Link,
  ) {
    super(undefined);
    link.connected.connect(() => this.refresh());
    link.changed.connect((_, topic) => topic === 'settings' && this.refresh());
    void this.refresh();
  }

  private async refresh(): Promise<void> {
    this.asking?.abort();
    const { signal } = (this.asking = new AbortController());
    try {
      this.set(await this.client.call('setup', {}, signal));
      this.problem.set(undefined);
    } catch (error) {
      if (!signal.aborted) {
        this.problem.set(messageOf(error));
      }
    }
  }
}
