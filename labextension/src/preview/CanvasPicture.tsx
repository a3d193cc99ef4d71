import React from 'react';

import type { Canvas, CanvasNode } from '../api/generated';
import { Button } from '../shared/controls';
import { Markdown } from '../shared/Markdown';
import { useServices } from '../shared/services';

const MARGIN = 20;

/** The layout as a map, and under it the cards at a size that can be read. */
export function CanvasPicture({ canvas: { nodes, edges } }: { canvas: Canvas }) {
  const { previewed } = useServices();
  if (nodes.length === 0) {
    return null;
  }
  const left = Math.min(...nodes.map(node => node.x)) - MARGIN;
  const top = Math.min(...nodes.map(node => node.y)) - MARGIN;
  const width = Math.max(...nodes.map(node => node.x + node.width)) + MARGIN - left;
  const height = Math.max(...nodes.map(node => node.y + node.height)) + MARGIN - top;
  const centres = new Map(nodes.map(n => [n.id, `${n.x + n.width / 2},${n.y + n.height / 2}`]));

  return (
    <>
      <svg
        className="ml-canvas"
        viewBox={`${left} ${top} ${width} ${height}`}
        role="img"
        aria-label="Map of the canvas"
      >
        {edges.map(({ fromNode, toNode }, index) => (
          <polyline
            key={index}
            points={`${centres.get(fromNode) ?? ''} ${centres.get(toNode) ?? ''}`}
          />
        ))}
        {nodes.map(node => (
          <foreignObject
            key={node.id}
            x={node.x}
            y={node.y}
            width={node.width}
            height={node.height}
          >
            <div style={{ fontSize: width / 30 }}>{wordsOf(node)}</div>
          </foreignObject>
        ))}
      </svg>
      {nodes.map(node => (
        <div key={node.id} className="ml-card">
          {node.file ? (
            <Button look="link" onClick={() => previewed.set({ path: node.file })}>
              {node.file}
            </Button>
          ) : (
            <Markdown text={wordsOf(node)} />
          )}
        </div>
      ))}
    </>
  );
}

function wordsOf({ text, label, file, url }: CanvasNode): string {
  return text || label || file || url;
}
