/** Reads a boolean as Go does, so that arguments written for a Go program keep their meaning. */
export function parseBoolean(text: string): boolean {
  if (['1', 't', 'T', 'true', 'TRUE', 'True'].includes(text)) return true;
  if (['0', 'f', 'F', 'false', 'FALSE', 'False'].includes(text)) return false;
  throw new SyntaxError(`${JSON.stringify(text)} is neither true nor false`);
}
