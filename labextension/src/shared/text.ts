/** How many code units two texts share at their start and at their end. No character is split. */
export function sharedEnds(one: string, other: string): { head: number; tail: number } {
  const shortest = Math.min(one.length, other.length);
  let head = 0;
  while (head < shortest && one[head] === other[head]) {
    head++;
  }
  if (isTrailingSurrogate(one[head])) {
    head--;
  }
  let tail = 0;
  while (tail < shortest - head && one.at(-1 - tail) === other.at(-1 - tail)) {
    tail++;
  }
  if (tail > 0 && isTrailingSurrogate(one.at(-tail))) {
    tail--;
  }
  return { head, tail };
}

function isTrailingSurrogate(unit = ''): boolean {
  return unit >= '\udc00' && unit <= '\udfff';
}
