import { Clipboard } from '@jupyterlab/apputils';
import { PageConfig, URLExt } from '@jupyterlab/coreutils';
import React from 'react';

import { Button, Hint, Problem } from '../shared/controls';
import { useAction } from '../shared/hooks';
import { useServices } from '../shared/services';
import { useSettings } from './choices';
import { Switch } from './fields';

export function McpSettings() {
  const { client } = useServices();
  const { setup, settings } = useSettings();
  const action = useAction();
  const [command, ...args] = setup.mcp_command;
  const stdio = configuration({ command, args });
  const copyHttp = async (renew: boolean) => {
    const url = URLExt.join(PageConfig.getBaseUrl(), 'mindlake', 'mcp');
    const headers = { Authorization: `Bearer ${await client.call('mcp_token', { renew })}` };
    Clipboard.copyToSystem(configuration({ type: 'http', url, headers }));
  };

  return (
    <>
      <h3>MCP server</h3>
      <Hint>For Claude Desktop, Cursor and other MCP clients:</Hint>
      <pre className="ml-diff">{stdio}</pre>
      <Button onClick={() => Clipboard.copyToSystem(stdio)}>Copy</Button>
      <Switch
        name="mcp_changes"
        label="Let MCP clients change the vault"
        hint="Their changes follow autonomy, and appear in the journal."
      />
      <Switch
        name="mcp_http"
        label="Serve MCP over HTTP"
        hint="At Jupyter's address, with a token of its own."
      />
      {settings.mcp_http && (
        <div className="ml-row ml-wrap">
          <Button onClick={() => action.run(() => copyHttp(false))}>Copy configuration</Button>
          <Button onClick={() => action.run(() => copyHttp(true))}>Copy with a new token</Button>
        </div>
      )}
      <Problem text={action.problem} />
    </>
  );
}

function configuration(mindlake: object): string {
  return JSON.stringify({ mcpServers: { mindlake } }, null, 1);
}
