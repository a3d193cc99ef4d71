import { LabIcon } from '@jupyterlab/ui-components';

export const mindlakeIcon = new LabIcon({
  name: 'jupyter-mindlake:logo',
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="20" viewBox="0 0 24 24">
    <g class="jp-icon3" style="fill: none" stroke="#616161" stroke-width="2" stroke-linecap="round">
      <circle cx="12" cy="7" r="4"/>
      <path d="M2 15.5q2.5-2.5 5 0t5 0 5 0 5 0M2 20.5q2.5-2.5 5 0t5 0 5 0 5 0"/>
    </g></svg>`,
});
