import type { TokenizerExtension } from 'marked';
import React, { useEffect, useRef } from 'react';

import { useServices } from './services';

const FORMULA = /^(?:\$\$[^]+?\$\$|\\\[[^]+?\\\]|\\\([^]+?\\\)|\$(?!\s)[^$\n]+?(?<!\s)\$(?!\d))/;
/** TeX that can carry an address or a style, or define a macro that would hide one. */
const UNSAFE =
  /\\(?:href|url|style|class|cssId|data|bbox|mmlToken|unicode|require|enclose|[bx]?cancel|[a-z]*color|[gex]?def|let|(?:re)?new[a-z]+|Declare|setOptions|csname)|\/\/|url\s*\(|image-set/i;

export const mathsSyntax: TokenizerExtension = {
  name: 'maths',
  level: 'inline',
  start: source => source.match(/\$|\\[[(]/)?.index,
  tokenizer(source) {
    const raw = FORMULA.exec(source)?.[0];
    return raw ? { type: 'maths', raw } : undefined;
  },
};

export function Maths({ source }: { source: string }) {
  const { typesetter } = useServices();
  const node = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    if (node.current) {
      node.current.textContent = source;
      if (!UNSAFE.test(source)) {
        void typesetter?.typeset(node.current);
      }
    }
  }, [source, typesetter]);
  return <span ref={node} className="ml-maths" />;
}
