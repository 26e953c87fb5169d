import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestContext } from 'vitest';
import { Lease } from '../../src/runtime/election/lease.ts';
import * as runtime from '../../src/runtime/index.ts';
import { sharedControlPlane } from '../support/control-plane.ts';
import type { OperatorOptions } from './operator.ts';
import { startProcess } from './processes.ts';

const { ConfigMap, connect, createClient, createLogger, createManager, loadKubeConfig } = runtime;

/** So long that a test which sees a takeover cannot have waited for an expiry, or even for a retry. */
export const longLease = { leaseDurationMs: 900_000, renewDeadlineMs: 600_000, retryPeriodMs: 300_000 };
export const shortLease = { leaseDurationMs: 7000, renewDeadlineMs: 6000, retryPeriodMs: 300 };

/** A namespace of one test's own, and ways to run managers in it. */
export async function scene(context: TestContext) {
  const controlPlane = await sharedControlPlane();
  const { kubeconfig, namespace, dir } = controlPlane;
  const connection = connect(loadKubeConfig(kubeconfig));
  context.onTestFinished(() => connection.close());
  const client = createClient(connection);
  const journal = join(dir, `${namespace}.journal`);
  const leaseRef = { namespace, name: 'leader' };
  return {
    ...controlPlane,
    client,
    leaseRef,
    election: (timings: object) => ({ leaderElection: { ...leaseRef, ...timings } }),
    lease: async () => (await client.get(Lease, leaseRef))?.spec,
    put: (name: string, data: Record<string, string> = {}, labels = {}) =>
      client.apply(ConfigMap, { metadata: { namespace, name, labels }, data }),
    dataOf: async (name: string) => (await client.get(ConfigMap, { namespace, name }))?.data ?? {},
    /** Who wrote to the journal, in order. A writer appears twice only if another wrote in between. */
    writers: () =>
      (existsSync(journal) ? readFileSync(journal, 'utf8').split('\n') : []).filter(
        (id, at, all) => id && id !== all[at - 1],
      ),
    operator: (options: OperatorOptions, env?: NodeJS.ProcessEnv) =>
      startProcess(
        context,
        ['test/manager/operator.ts', JSON.stringify({ kubeconfig, namespace, journal, ...options })],
        env,
      ),
    /** A manager in this process, not yet started. */
    manager(this: void, options: runtime.ManagerOptions = {}) {
      const logs: any[] = [];
      const log = createLogger({ format: 'json', stream: { write: (line) => logs.push(JSON.parse(line)) } });
      const manager = createManager({ kubeconfig, namespace, log, ...options });
      context.onTestFinished(() => manager.stop());
      return Object.assign(manager, { logs });
    },
  };
}
