// Writes dist/: the bundle that bin/capstan runs, which needs no node_modules, and dist/lib for the package's exports.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'rolldown';

const root = join(import.meta.dirname, '..');

async function bundle(): Promise<void> {
  await build({
    cwd: root,
    platform: 'node',
    input: { capstan: 'src/cli/main.ts', 'loopback-guard': 'src/sandbox/loopback-guard.ts' },
    output: {
      dir: 'dist',
      format: 'esm',
      // .mjs, so that the bundle also runs with no package.json beside it.
      entryFileNames: '[name].mjs',
      chunkFileNames: 'chunks/[name]-[hash].mjs',
      // Otherwise a shared chunk can run before a polyfill that the source imports ahead of it.
      strictExecutionOrder: true,
      minify: true,
      keepNames: true,
      // For `node --enable-source-maps`.
      sourcemap: true,
      sourcemapExcludeSources: true,
    },
  });
}

async function compileLibrary(): Promise<void> {
  const tsc = spawn(join(root, 'node_modules/.bin/tsc'), ['-p', 'tsconfig.build.json'], {
    cwd: root,
    stdio: 'inherit',
  });
  const [code] = (await once(tsc, 'exit')) as [number | null];
  if (code !== 0) throw new Error('tsc could not write dist/lib');
}

await rm(join(root, 'dist'), { recursive: true, force: true });
await Promise.all([bundle(), compileLibrary()]);
