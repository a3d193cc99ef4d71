import type { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import type { ILatexTypesetter } from '@jupyterlab/rendermime';
import type { CommandRegistry } from '@lumino/commands';
import { Token } from '@lumino/coreutils';
import { createContext, useContext } from 'react';

import type { ActionStore } from '../actions/store';
import type { Client } from '../api/client';
import type { Link } from '../api/link';
import type { ChatStore } from '../chat/store';
import type { Previewed } from '../preview/PreviewView';
import type { SetupStore } from '../settings/store';
import type { ViewName } from '../sidebar/views';
import type { Workbench } from '../workbench/workbench';
import type { Observable } from './observable';

export interface Services {
  client: Client;
  link: Link;
  workbench: Workbench;
  chat: ChatStore;
  actions: ActionStore;
  setup: SetupStore;
  view: Observable<ViewName>;
  /** The files of the tasks or search results last shown. */
  listed: Observable<string[]>;
  previewed: Observable<Previewed | null>;
  commands: CommandRegistry;
  languages: IEditorLanguageRegistry | null;
  typesetter: ILatexTypesetter | null;
}

export const IServices = new Token<Services>('jupyter-mindlake:services');

export const ServicesContext = createContext<Services | null>(null);

export function useServices(): Services {
  return useContext(ServicesContext)!;
}
