import { caretLeftIcon, caretRightIcon } from '@jupyterlab/ui-components';
import React, { useState } from 'react';

import { Button, Hint, IconButton, Pending } from '../shared/controls';
import { count, isoDay } from '../shared/format';
import { useCall, useIndexVersion } from '../shared/hooks';
import { useServices } from '../shared/services';
import { keyOf, TaskRow, useTasks } from '../tasks/TaskRow';

const NOTES_SHOWN = 100;
/** The year 2024 began on a Monday. */
const WEEKDAYS = [1, 2, 3, 4, 5, 6, 7].map(day =>
  new Date(2024, 0, day).toLocaleDateString([], { weekday: 'narrow' }),
);

export function CalendarView({ canChat }: { canChat: boolean }) {
  const { chat, view, workbench } = useServices();
  const [chosen, setChosen] = useState(() => new Date());
  const [year, month] = [chosen.getFullYear(), chosen.getMonth()];
  const notes = useCall(
    'dated_notes',
    { month: isoDay(chosen).slice(0, 7) },
    { version: useIndexVersion() },
  );
  const tasks = useTasks();
  const on = (date: Date) => ({
    notes: notes.value?.filter(note => note.day === isoDay(date)) ?? [],
    tasks: tasks.value?.filter(task => task.due === isoDay(date)) ?? [],
  });
  const days = Array.from(
    { length: new Date(year, month + 1, 0).getDate() },
    (_, index) => new Date(year, month, index + 1),
  );
  const loaded = notes.isCurrent ? tasks.value : undefined;
  const day = on(chosen);
  const listed = [
    ...new Set([...day.notes.map(note => note.path), ...day.tasks.map(task => task.place.path)]),
  ];
  const ask = () => {
    chat.startNew({ kind: 'calendar', scope: { kind: 'calendar', path: '', listed } });
    view.set('Chat');
  };

  return (
    <div className="ml-scroll">
      <div className="ml-row">
        <strong className="ml-grow">
          {chosen.toLocaleDateString([], { month: 'long', year: 'numeric' })}
        </strong>
        <IconButton
          icon={caretLeftIcon}
          label="Previous month"
          onClick={() => setChosen(new Date(year, month - 1))}
        />
        <IconButton
          icon={caretRightIcon}
          label="Next month"
          onClick={() => setChosen(new Date(year, month + 1))}
        />
      </div>
      <div className="ml-month">
        {WEEKDAYS.map((letter, index) => (
          <span key={index} className="ml-quiet" aria-hidden>
            {letter}
          </span>
        ))}
        {days.map(date => {
          const { notes, tasks } = on(date);
          return (
            <button
              key={date.getDate()}
              type="button"
              style={{ gridColumn: date.getDay() || 7 }}
              aria-label={`${isoDay(date)}: ${count(notes.length, 'note')}, ${count(tasks.length, 'task')}`}
              aria-pressed={date.getDate() === chosen.getDate()}
              data-marked={tasks.length > 0 ? 'task' : notes.length > 0 ? 'note' : undefined}
              onClick={() => setChosen(date)}
            >
              {date.getDate()}
            </button>
          );
        })}
      </div>
      <h3>{chosen.toLocaleDateString([], { dateStyle: 'full' })}</h3>
      <Pending value={loaded} problem={notes.problem ?? tasks.problem} />
      {loaded && listed.length === 0 && <Hint>No notes or tasks on this day.</Hint>}
      {canChat && listed.length > 0 && <Button onClick={ask}>Ask about this day</Button>}
      <ul className="ml-list">
        {day.tasks.map(task => (
          <TaskRow key={keyOf(task)} task={task} canChat={canChat} />
        ))}
        {day.notes.slice(0, NOTES_SHOWN).map(({ path, title }) => (
          <li key={path}>
            <Button look="link" title={path} onClick={() => workbench.open({ path })}>
              {title}
            </Button>
          </li>
        ))}
      </ul>
      {day.notes.length > NOTES_SHOWN && (
        <Hint>And {count(day.notes.length - NOTES_SHOWN, 'more note')}.</Hint>
      )}
    </div>
  );
}
