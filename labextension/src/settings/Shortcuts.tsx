import { CommandRegistry } from '@lumino/commands';
import React from 'react';

import { Hint } from '../shared/controls';
import { useServices } from '../shared/services';

export function Shortcuts() {
  const { commands } = useServices();
  const ours = commands.keyBindings.filter(binding => binding.command.startsWith('mindlake:'));
  return ours.map(({ command, keys }) => {
    const shown = CommandRegistry.formatKeystroke(keys);
    const clash = commands.keyBindings.find(
      other => other.command !== command && other.keys.join() === keys.join(),
    );
    return clash ? (
      <p key={command} className="ml-warning">
        {shown} is also taken by {clash.command}. Change one in JupyterLab's Keyboard Shortcuts.
      </p>
    ) : (
      <Hint key={command}>
        <kbd>{shown}</kbd> {commands.label(command)}
      </Hint>
    );
  });
}
