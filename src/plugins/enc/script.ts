import { once } from 'node:events';
import { startChild } from '../host/child.ts';

export interface ScriptOptions {
  readonly timeoutMs: number;
  readonly env: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
}

export interface ScriptRun {
  readonly stdout: Buffer;
  /** Its end. */
  readonly stderr: string;
  /** Completes a sentence about the script. */
  readonly failure: string | undefined;
}

const MAX_OUTPUT_BYTES = 1024 * 1024;
const STDERR_TAIL_LENGTH = 2000;

/** Runs a script as Puppet does: the host is its one argument, and its input is empty. Nothing of it is left running. */
export async function runScript(path: string, host: string, options: ScriptOptions): Promise<ScriptRun> {
  const { timeoutMs, env, signal } = options;
  signal.throwIfAborted();
  const child = startChild(path, [host], env);
  const outcome = Promise.withResolvers<string | undefined>();
  const abort = (): void => outcome.reject(signal.reason);
  const timer = setTimeout(() => outcome.resolve(`did not finish within ${timeoutMs / 1000} s`), timeoutMs);
  signal.addEventListener('abort', abort);

  const chunks: Buffer[] = [];
  let length = 0;
  let stderr = '';
  child.stdin.end();
  child.stdout.on('data', (chunk: Buffer) => {
    length += chunk.length;
    if (length > MAX_OUTPUT_BYTES) outcome.resolve('printed more than 1 MiB');
    else chunks.push(chunk);
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL_LENGTH)));
  // The output is whole only when its pipe closes, which can be after the exit.
  Promise.all([child.ended, once(child.stdout, 'close')]).then(
    // One more turn lets in what is already waiting on standard error.
    ([{ succeeded, how }]) => setImmediate(() => outcome.resolve(succeeded ? undefined : how)),
    outcome.reject,
  );

  try {
    const failure = await outcome.promise;
    return { stdout: Buffer.concat(chunks), stderr: stderr.trim(), failure };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
    child.kill();
    child.stdout.destroy();
    child.stderr.destroy();
  }
}
