import { messageOf } from '../client/api-error.ts';

// A bare `secret` is left alone, since it is the natural field for a Secret's name.
const secretField =
  '(?:[\\w-]*(?:password|token|client_?secret|private_?key)|authorization|data|stringData|customData|protectedSettings)';
const isSecretField = new RegExp(`^${secretField}$`, 'i');
const holdsSecretField = new RegExp(`"${secretField}":`, 'i');

/** Blanks the fields of a JSON line that by their names hold credentials or a Secret's contents, at any depth. */
export function redact(line: string): string {
  if (!holdsSecretField.test(line)) return line;
  return JSON.stringify(JSON.parse(line), (key, value: unknown) => (isSecretField.test(key) ? '[redacted]' : value));
}

/** Keeps only what describes an error: those of HTTP clients also carry the request, with its headers and body. */
export function describeError(error: unknown, depth = 0): unknown {
  if (!(error instanceof Error)) return messageOf(error);
  return {
    type: error.name,
    message: messageOf(error),
    code: (error as NodeJS.ErrnoException).code,
    stack: depth === 0 ? error.stack : undefined,
    cause: error.cause !== undefined && depth < 4 ? describeError(error.cause, depth + 1) : undefined,
  };
}
