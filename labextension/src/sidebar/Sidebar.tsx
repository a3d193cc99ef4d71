import { addIcon, searchIcon } from '@jupyterlab/ui-components';
import React, { useLayoutEffect } from 'react';

import { ActionsView, ChatSheet } from '../actions/ActionsView';
import { ReviewNotice } from '../actions/Review';
import { ActivityView } from '../activity/ActivityView';
import type { Setup } from '../api/generated';
import { CalendarView } from '../calendar/CalendarView';
import { ChangeCard } from '../changes/ChangeCard';
import { UnsavedNotice } from '../changes/UnsavedNotice';
import { ChatView } from '../chat/ChatView';
import { ModelPill } from '../chat/ModelPill';
import { ChatsView } from '../chats/ChatsView';
import { PreviewView } from '../preview/PreviewView';
import { PrivacyView } from '../privacy/PrivacyView';
import { IndexProgress } from '../search/IndexPanel';
import { SearchView } from '../search/SearchView';
import { SettingsView } from '../settings/SettingsView';
import { Welcome } from '../settings/Welcome';
import { IconButton, Pending } from '../shared/controls';
import { useCall } from '../shared/hooks';
import { useObservable } from '../shared/observable';
import { useServices } from '../shared/services';
import { SourcesView } from '../sources/SourcesView';
import { TasksView } from '../tasks/TasksView';
import { type ViewName, viewsFor } from './views';

/** `onShown` is called each time that another view has been drawn. */
export function Sidebar({ onShown }: { onShown: () => void }) {
  const services = useServices();
  const wanted = useObservable(services.view);
  const setup = useObservable(services.setup);
  const problem = useObservable(services.setup.problem);
  const views = viewsFor(setup);
  const view = views.includes(wanted) ? wanted : views[0];
  const isLoaded = setup !== undefined;
  const canChat = Boolean(setup?.chat);
  useLayoutEffect(onShown, [onShown, view, isLoaded, canChat]);
  return (
    <>
      <div className="ml-header">
        <select
          aria-label="Mindlake view"
          value={view}
          onChange={({ target: { value } }) =>
            value === 'Terminal'
              ? services.workbench.openTerminal()
              : services.view.set(value as ViewName)
          }
        >
          {views.map(name => (
            <option key={name}>{name}</option>
          ))}
          {services.commands.hasCommand('terminal:create-new') && <option>Terminal</option>}
        </select>
        <span className="ml-grow" />
        {view !== 'Search' && (
          <IconButton
            icon={searchIcon}
            label="Search"
            onClick={() => services.view.set('Search')}
          />
        )}
        {canChat && (
          <IconButton
            icon={addIcon}
            label="New chat"
            onClick={() => {
              services.chat.startNew({ temporary: false });
              void services.commands.execute('mindlake:show-chat');
            }}
          />
        )}
      </div>
      <IndexProgress />
      {view !== 'Actions' && <ReviewNotice />}
      <div className="ml-notice">
        <Pending value={setup} problem={problem} />
      </div>
      <OtherApprovals chatIsShown={view === 'Chat'} />
      {setup && <View name={view} setup={setup} />}
      {view !== 'Activity' && <UnsavedNotice />}
    </>
  );
}

function View({ name, setup }: { name: ViewName; setup: Setup }) {
  switch (name) {
    case 'Chat':
      return setup.chat ? (
        <>
          <ModelPill chat={setup.chat} features={setup.features} />
          <ChatSheet />
          <ChatView />
        </>
      ) : (
        <Welcome setup={setup} />
      );
    case 'Search':
      return <SearchView />;
    case 'Chats':
      return <ChatsView />;
    case 'Actions':
      return <ActionsView />;
    case 'Sources':
      return <SourcesView />;
    case 'Tasks':
      return <TasksView canChat={setup.chat !== null} />;
    case 'Calendar':
      return <CalendarView canChat={setup.chat !== null} />;
    case 'Preview':
      return <PreviewView />;
    case 'Activity':
      return <ActivityView />;
    case 'Privacy':
      return <PrivacyView />;
    case 'Settings':
      return <SettingsView setup={setup} />;
  }
}

/** Plans from a magic, the command line or another tab, which no chat on screen shows. */
function OtherApprovals({ chatIsShown }: { chatIsShown: boolean }) {
  const { exchanges } = useObservable(useServices().chat.state);
  const { value: waiting = [] } = useCall('waiting', {}, { topic: 'approvals' });
  const events = chatIsShown ? (exchanges.at(-1)?.events ?? []) : [];
  const cards = waiting.filter(
    card => !events.some(e => e.type === 'plan' && e.card.id === card.id),
  );
  return cards.length > 0 ? (
    <div className="ml-approvals">
      {cards.map(card => (
        <ChangeCard key={card.id} card={card} />
      ))}
    </div>
  ) : null;
}
