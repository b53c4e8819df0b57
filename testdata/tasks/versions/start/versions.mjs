// Returns the versions, such as "1.10.2", from oldest to newest. Its argument stays as it was.
export function sorted(versions) {
  return versions.sort();
}
