// Folders of real plugins and scripts, for the tests of src/plugins and of the provider around it.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { load, type LoadOptions } from '../../src/plugins/loader/load.ts';
import { createLogger } from '../../src/runtime/index.ts';
import { packagePath } from '../../src/sandbox/package-root.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { isBundleCurrent } from '../support/test-sandbox.ts';

export const machine = {
  host: 'vm-1',
  namespace: 'shop',
  name: 'm-1',
  cluster: 'c',
  role: 'node',
  labels: {},
} as const;

/** The file appears whole, so that it is never run half written. */
export function writeExecutable(path: string, text: string) {
  const part = join(dirname(path), `.${basename(path)}`);
  writeFileSync(part, text, { mode: 0o755 });
  renameSync(part, path);
  return path;
}

/**
 * A plugin that speaks the wire protocol by itself. `methods` is JavaScript that replaces its handlers; one that
 * returns nothing never answers. Each start adds its process ID to the file `starts` beside its folder.
 */
export function pluginText(description: object, methods = '') {
  const whole = { type: 'classifier', version: '1.0.0', apiVersions: ['v1'], ...description };
  return `#!${process.execPath}
const fs = require('node:fs');
fs.appendFileSync(__dirname + '/../starts', process.pid + '\\n');
let settings;
const methods = {
  describe: () => (${JSON.stringify(whole)}),
  configure: (params) => (settings = params),
  health: () => ({}),
  classify: () => ({ parameters: { ...settings, pid: process.pid, args: process.argv.slice(2), env: process.env } }),
  ${methods}
};
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const send = (answer) => process.stdout.write(JSON.stringify({ jsonrpc: '2.0', id, ...answer }) + '\\n');
  try {
    const result = methods[method](params);
    if (result !== undefined) send({ result });
  } catch (error) {
    send({ error: { code: 1, message: error.message } });
  }
});
`;
}

export function recordingLog() {
  const lines: any[] = [];
  const stream = { write: (line: string) => void lines.push(JSON.parse(line)) };
  return { lines, log: createLogger({ level: 'debug', format: 'json', stream }) };
}

/** An empty plugin directory, and the means to fill and load it. */
export function pluginScene() {
  const root = scratchFolder();
  const directory = join(root, 'bin');
  const configFile = join(root, 'plugins.yaml');
  const { log, lines } = recordingLog();
  mkdirSync(directory);
  return {
    root,
    directory,
    configFile,
    lines,
    log,
    add: (file: string, description: object = {}, methods?: string) =>
      writeExecutable(join(directory, file), pluginText({ name: file, ...description }, methods)),
    /** The process IDs of all plugins that have been started. */
    starts: () =>
      existsSync(join(root, 'starts')) ? readFileSync(join(root, 'starts'), 'utf8').trim().split('\n').map(Number) : [],
    /** Without `plugins` there is no config file. */
    async load(plugins?: object[], options: Partial<LoadOptions> = {}) {
      if (plugins) writeFileSync(configFile, JSON.stringify({ plugins }));
      const catalogue = await load({ directory, configFile: plugins && configFile, log, ...options });
      onTestFinished(catalogue.close);
      /** `file: reason` of each finding in a state. */
      const reasons = (wanted: string) =>
        catalogue.findings.flatMap(({ state, source, reason }) =>
          state === wanted ? `${basename(source)}: ${reason}` : [],
        );
      return { ...catalogue, reasons };
    },
  };
}

/** A process that has ended and that nobody has reaped is not running. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export function capstanMain() {
  return packagePath(isBundleCurrent() ? 'dist/capstan.mjs' : 'src/cli/main.ts');
}

/** Runs a subcommand from the project's root, to its end. */
export function runCapstan(...args: string[]) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [capstanMain(), ...args], { cwd: packagePath() }, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
  });
}
