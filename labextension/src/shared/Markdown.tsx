/**
 * Untrusted Markdown as React elements.
 *
 * Jupyter's own renderer fetches images, media and diagrams, through which a planted instruction
 * could send vault text elsewhere. Here no HTML is ever parsed, so nothing can be fetched.
 */
import { Marked, type MarkedToken, type Token, type Tokens } from 'marked';
import React, { createElement, Fragment, useMemo } from 'react';

import type { Place } from '../api/generated';
import { CodeBlock } from './CodeBlock';
import { Maths, mathsSyntax } from './Maths';
import { describePlace } from './PlaceLink';
import { useServices } from './services';

type Citations = Record<string, Place>;

const marked = new Marked({ extensions: [mathsSyntax] });
const CITATION = /\[(\d+(?:, ?\d+)*)\]/;
const WEB_ADDRESS = /^https?:\/\//i;
const WRAPPERS: Record<string, string> = {
  paragraph: 'p',
  blockquote: 'blockquote',
  strong: 'strong',
  em: 'em',
  del: 'del',
  list_item: 'li',
};

export function Markdown({ text, citations = {} }: { text: string; citations?: Citations }) {
  const tokens = useMemo(() => marked.lexer(text), [text]);
  return <div className="ml-markdown">{render(tokens, citations)}</div>;
}

function render(tokens: Token[], citations: Citations): React.ReactNode {
  return tokens.map((token, index) => (
    <Fragment key={index}>{renderToken(token, citations)}</Fragment>
  ));
}

function renderToken(any: Token, citations: Citations): React.ReactNode {
  if (any.type === 'maths') {
    return <Maths source={any.raw} />;
  }
  const token = any as MarkedToken;
  const children = 'tokens' in token && token.tokens ? render(token.tokens, citations) : null;
  if (token.type in WRAPPERS) {
    return createElement(WRAPPERS[token.type], null, children);
  }
  switch (token.type) {
    case 'text':
      return children ?? <Cited text={token.text} citations={citations} />;
    case 'heading':
      return createElement(`h${Math.min(token.depth + 2, 6)}`, null, children);
    case 'list':
      return token.ordered ? (
        <ol start={token.start || 1}>{render(token.items, citations)}</ol>
      ) : (
        <ul>{render(token.items, citations)}</ul>
      );
    case 'table':
      return <Table table={token} citations={citations} />;
    case 'code':
      return <CodeBlock code={token.text} language={token.lang ?? ''} />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'link':
      return WEB_ADDRESS.test(token.href) ? (
        <a href={token.href} title={token.href} target="_blank" rel="noopener noreferrer">
          {children}
        </a>
      ) : (
        children
      );
    case 'image':
      return <span className="ml-quiet">[image not loaded: {token.text || token.href}]</span>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'escape':
      return token.text;
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'space':
    case 'def':
      return null;
    default:
      return token.raw;
  }
}

function Table({ table, citations }: { table: Tokens.Table; citations: Citations }) {
  const row = (cells: Tokens.TableCell[], tag: 'th' | 'td') =>
    cells.map((cell, key) => createElement(tag, { key }, render(cell.tokens, citations)));
  return (
    <table>
      <thead>
        <tr>{row(table.header, 'th')}</tr>
      </thead>
      <tbody>
        {table.rows.map((cells, index) => (
          <tr key={index}>{row(cells, 'td')}</tr>
        ))}
      </tbody>
    </table>
  );
}

/** Text in which each `[n]` that the server has confirmed opens its source. */
function Cited({ text, citations }: { text: string; citations: Citations }) {
  const { workbench } = useServices();
  const mark = (number: string) =>
    citations[number] ? (
      <button
        key={number}
        type="button"
        className="ml-citation-number"
        title={describePlace(citations[number])}
        aria-label={`Source ${number}: ${describePlace(citations[number])}`}
        onClick={() => workbench.open(citations[number])}
      >
        {number}
      </button>
    ) : (
      `[${number}]`
    );
  const pieces = text.split(CITATION).map((piece, index) => {
    const numbers = piece.split(/, ?/);
    const isCited = numbers.some(number => Object.hasOwn(citations, number));
    return index % 2 === 0 ? piece : isCited ? numbers.map(mark) : `[${piece}]`;
  });
  return createElement(Fragment, null, ...pieces);
}
