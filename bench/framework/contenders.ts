import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'rolldown';

/** A program that reconciles the Widgets of `NAMESPACE` with `WORKERS` workers, at the server of `KUBECONFIG`. */
export interface Contender {
  readonly name: string;
  readonly command: readonly string[];
}

const NODE_FLAGS = [
  '--max-semi-space-size=2',
  '--heap-growing-percent=30',
  '--no-turbofan',
  '--no-concurrent-recompilation',
  '--no-parallel-scavenge',
];

/** Bundled and run as docs/extend/framework.md advises. */
export async function buildOwnController(dir: string): Promise<Contender> {
  await build({
    platform: 'node',
    input: join(import.meta.dirname, 'controller.ts'),
    output: { dir, format: 'esm', entryFileNames: 'controller.mjs', chunkFileNames: '[hash].mjs', minify: true },
  });
  return { name: 'Capstan', command: [process.execPath, ...NODE_FLAGS, join(dir, 'controller.mjs')] };
}

export async function buildPeer(dir: string): Promise<Contender> {
  const program = join(dir, 'peer');
  await go('build', '-o', program, '.');
  const version = await go('list', '-m', '-f', '{{.Version}}', 'sigs.k8s.io/controller-runtime');
  return { name: `controller-runtime ${version}`, command: [program] };
}

async function go(...args: string[]): Promise<string> {
  const options = { cwd: join(import.meta.dirname, 'peer'), env: { ...process.env, CGO_ENABLED: '0' } };
  try {
    return (await promisify(execFile)('go', args, options)).stdout.trim();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ENOENT') throw cause;
    throw new Error('the controller-runtime peer needs Go on PATH', { cause });
  }
}
