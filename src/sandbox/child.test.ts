import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../test/support/scratch-folder.ts';
import { startChild } from './child.ts';
import { freePort } from './ports.ts';

test('a child does not outlive a parent that is killed', async () => {
  const port = await freePort();
  const server = `require('http').createServer((_, reply) => reply.end()).listen(${port}, '127.0.0.1')`;
  const options = { name: 'server', command: [process.execPath, '-e', server], logFile: join(scratchFolder(), 'log') };
  const module = JSON.stringify(join(import.meta.dirname, 'child.ts'));
  const parent = spawn(process.execPath, ['-e', `require(${module}).startChild(${JSON.stringify(options)})`]);
  onTestFinished(() => void parent.kill('SIGKILL'));
  const answers = () => fetch(`http://127.0.0.1:${port}`).then(Boolean, () => false);

  await expect.poll(answers).toBe(true);
  parent.kill('SIGKILL');
  await expect.poll(answers).toBe(false);
});

test.each([
  { command: ['sh', '-c', 'echo bad flag >&2; exit 2'], message: /^server exited with code 2\..*\nbad flag$/ },
  { command: ['/no/such/program'], message: /^server could not start \(.*ENOENT\)/ },
])('waiting for $command.0 fails with the cause when it ends instead', async ({ command, message }) => {
  const child = startChild({ name: 'server', command, logFile: join(scratchFolder(), 'log') });
  await expect(child.ready(async () => false)).rejects.toThrow(message);
});
