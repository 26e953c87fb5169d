import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { loadKubeConfig, messageOf, type KubeConfig } from '../../runtime/index.ts';
import type { SharedFlags } from './flags.ts';

/** In a list of kubeconfigs the first `current-context` wins, so `--context` is a file of that one key put in front. */
export function kubeConfigFor({ kubeconfig, context }: SharedFlags): KubeConfig {
  if (!context) return loadKubeConfig(kubeconfig);
  const listed = process.env.KUBECONFIG;
  const folder = mkdtempSync(join(tmpdir(), 'capstan-'));
  const chooser = join(folder, 'context') + delimiter;
  try {
    writeFileSync(join(folder, 'context'), JSON.stringify({ 'current-context': context }));
    process.env.KUBECONFIG = chooser + (kubeconfig || listed || join(homedir(), '.kube', 'config'));
    return loadKubeConfig();
  } catch (cause) {
    throw new Error(messageOf(cause).replace(chooser, ''), { cause });
  } finally {
    if (listed === undefined) delete process.env.KUBECONFIG;
    else process.env.KUBECONFIG = listed;
    rmSync(folder, { recursive: true });
  }
}
