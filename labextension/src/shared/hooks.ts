import { useCallback, useEffect, useState } from 'react';

import { messageOf } from '../api/client';
import type { Calls } from '../api/generated';
import type { Topic } from '../api/link';
import { useObservable } from './observable';
import { useServices } from './services';

export interface Loaded<T> {
  /** The last result, which stays while the next is on its way. */
  value?: T;
  problem?: string;
  /** Whether it answers the present parameters. */
  isCurrent?: boolean;
}

interface CallOptions {
  /** Ask again when the server says that this has changed. */
  topic?: Topic;
  /** Ask again when this differs. */
  version?: unknown;
  delayMs?: number;
}

/** The result of an operation, kept up to date. With null for parameters, nothing is asked. */
export function useCall<Name extends keyof Calls>(
  name: Name,
  parameters: Calls[Name]['parameters'] | null,
  { topic, version, delayMs = 0 }: CallOptions = {},
): Loaded<Calls[Name]['result']> {
  const { client, link } = useServices();
  const [loaded, setLoaded] = useState<Loaded<Calls[Name]['result']> & { json?: string }>({});
  const [round, setRound] = useState(0);
  const json = JSON.stringify(parameters);

  useEffect(() => {
    const again = () => setRound(count => count + 1);
    const onChange = (_: unknown, changed: Topic) => changed === topic && again();
    link.changed.connect(onChange);
    link.connected.connect(again);
    return () => {
      link.changed.disconnect(onChange);
      link.connected.disconnect(again);
    };
  }, [link, topic]);

  useEffect(() => {
    if (json === 'null') {
      return;
    }
    const { signal, abort } = abortable();
    const timer = setTimeout(() => {
      client.call(name, JSON.parse(json), signal).then(
        value => signal.aborted || setLoaded({ value, json }),
        error => signal.aborted || setLoaded({ problem: messageOf(error) }),
      );
    }, delayMs);
    return () => {
      clearTimeout(timer);
      abort();
    };
  }, [client, name, json, round, version, delayMs]);

  return parameters ? { ...loaded, isCurrent: loaded.json === json } : {};
}

/** Changes when the index has, or a file has been saved in this tab. */
export function useIndexVersion(): string {
  const { link, workbench } = useServices();
  const status = useObservable(link.index);
  return `${status?.notes} ${status?.activity} ${useObservable(workbench.saves)}`;
}

/** Makes the files of a list on screen what the scope This list means. */
export function useListing(paths: string[] | undefined): void {
  const { listed } = useServices();
  const json = JSON.stringify([...new Set(paths)]);
  useEffect(() => listed.set(JSON.parse(json)), [listed, json]);
}

export interface Action {
  run: (work: () => Promise<unknown>) => Promise<void>;
  busy: boolean;
  problem?: string;
}

/** For what a button starts: whether it is still going, and why it failed. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false });
  const run = useCallback(async (work: () => Promise<unknown>) => {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, problem: messageOf(error) });
    }
  }, []);
  return { ...state, run };
}

function abortable() {
  const controller = new AbortController();
  return { signal: controller.signal, abort: () => controller.abort() };
}
