import { type Client, messageOf } from '../api/client';
import type {
  ActionInfo,
  ActionList,
  ActionProgress,
  ActionResult,
  Card,
  Proposal,
} from '../api/generated';
import type { Link } from '../api/link';
import { Observable } from '../shared/observable';

const RUNS_KEPT = 10;

/** One action over one selection. */
export interface Run {
  id: number;
  action: ActionInfo;
  paths: string[];
  argument: string;
  /** Null once it has ended. */
  progress: ActionProgress | null;
  results: ActionResult[];
  /** The rows that have been applied, and how that went. */
  applied: Proposal[];
  cards: Card[];
  unticked: ReadonlySet<Proposal>;
  problem?: string;
  wasCancelled?: boolean;
  cancel: () => void;
}

/** The actions on offer, and their latest runs, newest first. */
export class ActionStore {
  readonly catalog = new Observable<ActionList>({ actions: [], problem: '' });
  readonly runs = new Observable<Run[]>([]);
  /** The ids of the background jobs' suggestions that the user has unticked. */
  readonly untickedSuggestions = new Observable<ReadonlySet<number>>(new Set());
  private lastId = 0;

  constructor(
    private client: Client,
    link: Link,
  ) {
    link.connected.connect(() => this.refresh());
    link.changed.connect((_, topic) => topic === 'settings' && this.refresh());
    // The user may have edited the file of wordings in another program.
    window.addEventListener('focus', () => this.refresh());
  }

  async start(action: ActionInfo, paths: string[], argument: string): Promise<ActionResult[]> {
    const id = ++this.lastId;
    const stopping = new AbortController();
    const run: Run = {
      id,
      action,
      paths,
      argument,
      progress: { type: 'progress', done: 0, total: paths.length, path: paths[0], detail: '' },
      results: [],
      applied: [],
      cards: [],
      unticked: new Set(),
      cancel: () => stopping.abort(),
    };
    const earlier = this.runs.get().filter((each, age) => each.progress || age < RUNS_KEPT);
    this.runs.set([run, ...earlier]);
    const results: ActionResult[] = [];
    const parameters = { action: action.id, paths, argument, in_chat: true };
    try {
      for await (const event of this.client.stream('run_action', parameters, stopping.signal)) {
        if (event.type === 'result') {
          results.push(event);
        }
        this.update(id, () =>
          event.type === 'result' ? { results: [...results] } : { progress: event },
        );
      }
    } catch (error) {
      const ending = stopping.signal.aborted
        ? { wasCancelled: true }
        : { problem: messageOf(error) };
      this.update(id, () => ending);
    }
    this.update(id, () => ({ progress: null }));
    return results;
  }

  async apply({ id, action, argument }: Run, proposals: Proposal[]): Promise<void> {
    const parameters = { proposals, action: action.id, argument };
    const cards = await this.client.call('apply_proposals', parameters);
    const lines = cards.flatMap(card => card.lines.filter(line => line.done));
    const changed = new Set(lines.map(line => `${line.action} ${line.path}`));
    const done = proposals.filter(proposal => changed.has(lineOf(proposal)));
    this.update(id, run => ({
      cards: [...run.cards, ...cards],
      applied: [...run.applied, ...done],
    }));
  }

  setTicked({ id }: Run, proposals: Proposal[], ticked: boolean): void {
    this.update(id, run => {
      const unticked = new Set(run.unticked);
      proposals.forEach(each => (ticked ? unticked.delete(each) : unticked.add(each)));
      return { unticked };
    });
  }

  dismiss(run: Run): void {
    run.cancel();
    this.runs.set(this.runs.get().filter(each => each.id !== run.id));
  }

  private update(id: number, changes: (run: Run) => Partial<Run>): void {
    this.runs.set(this.runs.get().map(run => (run.id === id ? { ...run, ...changes(run) } : run)));
  }

  private async refresh(): Promise<void> {
    const catalog = await this.client.call('actions', {}).catch(() => this.catalog.get());
    if (JSON.stringify(catalog) !== JSON.stringify(this.catalog.get())) {
      this.catalog.set(catalog);
    }
  }
}

/** The line of a card that a proposal ends up on. */
function lineOf({ path, change }: Proposal): string {
  if (change.type === 'create' || change.type === 'variant') {
    return `create ${change.destination}`;
  }
  return `${change.type === 'arrange' ? change.action : 'edit'} ${path}`;
}
