import React, { useState } from 'react';

import { Button, Hint, Pending } from '../shared/controls';
import { useListing } from '../shared/hooks';
import { keyOf, TaskRow, useTasks } from './TaskRow';

export function TasksView({ canChat }: { canChat: boolean }) {
  const { value: tasks, problem } = useTasks();
  const [rows, setRows] = useState(100);
  useListing(tasks?.slice(0, rows).map(task => task.place.path));
  return (
    <div className="ml-scroll">
      <Pending value={tasks} problem={problem} />
      {tasks?.length === 0 && (
        <Hint>
          No open tasks. Write one in a note as <code className="ml-ellipsis">- [ ] task</code>.
        </Hint>
      )}
      <ul className="ml-list" aria-label="Open tasks">
        {tasks?.slice(0, rows).map(task => (
          <TaskRow key={keyOf(task)} task={task} canChat={canChat} />
        ))}
      </ul>
      {tasks && tasks.length > rows && <Button onClick={() => setRows(rows * 4)}>Show more</Button>}
    </div>
  );
}
