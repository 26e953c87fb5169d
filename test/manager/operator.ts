// A small operator for tests that need a real process. It signs each ConfigMap, and does what the ConfigMap's data says.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigMap, createManager, done, messageOf, waiting, type ManagerOptions } from '../../src/runtime/index.ts';

export interface OperatorOptions extends ManagerOptions {
  id: string;
  /** A file to which the leader keeps adding its ID, as a stand-in for an outside system. */
  journal?: string;
}

const { id, journal, ...options } = JSON.parse(process.argv[2]!) as OperatorOptions;
const manager = createManager(options);
const store = manager.cache.store(ConfigMap);

function writeJournal() {
  manager.assertLeading();
  if (journal) appendFileSync(journal, `${id}\n`);
}

manager.controller(ConfigMap, {
  concurrency: 4,
  async reconcile({ metadata, data = {} }, { client, log, signal }) {
    log.info({ name: metadata.name }, 'Pass began');
    if (data.leak) void Promise.reject(new Error('a forgotten promise'));
    if (data.hang) await new Promise(() => {});
    while (store.get(metadata)?.data?.hold) await sleep(20, undefined, { signal });
    if (data.freeze === id) {
      // From inside, so that the writes below are the very first thing to run on waking, before any timer.
      process.kill(process.pid, 'SIGSTOP');
      await Promise.allSettled([
        Promise.try(writeJournal),
        client.patch(ConfigMap, metadata, { data: { late: 'by the pass' } }),
        manager.client.patch(ConfigMap, metadata, { data: { late: 'by the manager' } }),
      ]);
      return waiting('Woken', 'The process was frozen');
    }
    if (data.signedBy !== id) await client.patch(ConfigMap, metadata, { data: { signedBy: id } });
    return done();
  },
});

manager.whileLeading(async (signal) => {
  for (; ; await sleep(10, undefined, { signal })) writeJournal();
});

// No process.exit: a manager that has stopped must leave nothing that keeps Node running.
await manager.run().catch((error: unknown) => {
  manager.log.error({ reason: messageOf(error) }, 'Run failed');
  process.exitCode = 1;
});
