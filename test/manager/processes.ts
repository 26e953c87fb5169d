import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { vi, type TestContext } from 'vitest';

const root = join(import.meta.dirname, '../..');

/** Runs a script of this project under the loopback guard, with nothing inherited, until the test ends. */
export function startProcess({ onTestFinished }: TestContext, command: string[], env: NodeJS.ProcessEnv = {}) {
  const args = ['--import', join(root, 'src/sandbox/loopback-guard.ts'), ...command];
  const child = spawn(process.execPath, args, { cwd: root, env: { HOME: '/nonexistent', ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', (line) => lines.push(line));
  const logs = (): any[] => lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  return {
    lines,
    logs,
    kill: (signal: NodeJS.Signals) => child.kill(signal),
    exitCode: once(child, 'close').then(([code]) => code as number | null),
    /** Resolves to the first log line with this message and these fields. */
    logged: (msg: string, fields: object = {}) =>
      vi.waitFor(
        () => {
          const wanted = Object.entries({ msg, ...fields });
          const found = logs().find((entry) => wanted.every(([key, value]) => entry[key] === value));
          if (!found) throw new Error(`"${msg}" is not in the log:\n${lines.join('\n')}`);
          return found;
        },
        { timeout: 45_000 },
      ),
  };
}
