export function withMember<T>(set: ReadonlySet<T>, member: T, isIn: boolean): Set<T> {
  const changed = new Set(set);
  if (isIn) {
    changed.add(member);
  } else {
    changed.delete(member);
  }
  return changed;
}
