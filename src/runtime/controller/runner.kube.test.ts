import { once } from 'node:events';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sharedControlPlane } from '../../../test/support/control-plane.ts';
import { Gadget, installKind, metricValue, startRig } from '../../../test/support/framework-rig.ts';
import { ConfigMap, Namespace } from '../kinds/built-in.ts';
import { controllerReference } from '../kinds/object.ts';
import type { ControllerOptions, Pass } from './definition.ts';
import { done, failed, stalled, waiting, type Outcome } from './outcome.ts';
import { mapped, owned } from './watches.ts';

const plane = await sharedControlPlane();
await installKind(plane, Gadget);

/** A controller, not yet started, over these Gadgets. It notes each pass as the name, with `~` for a resync. */
async function start(names: string, options: Partial<ControllerOptions<Gadget>> = {}, syncPeriodMs = 0) {
  const rig = await startRig(plane, { syncPeriodMs });
  for (const name of names) await rig.create(name);
  const seen: string[] = [];
  const reconcile = (gadget: Gadget, pass: Pass<Gadget>) => {
    seen.push(gadget.metadata.name + (pass.isResync ? '~' : ''));
    return options.reconcile?.(gadget, pass) ?? done();
  };
  const runner = rig.controller(Gadget, { report: false, ...options, reconcile });
  await rig.cache.synced();
  return {
    ...rig,
    runner,
    seen,
    /** The passes so far, once everything that was due has had its turn. */
    async settled(this: void) {
      const marker = await rig.caughtUp(rig.cache.store(Gadget));
      await expect.poll(() => seen).toContain(marker.name);
      await expect.poll(() => metricValue(rig.metrics, 'workqueue_depth', { priority: '-100' })).toBe(0);
      return seen.filter((name) => !name.startsWith('marker'));
    },
  };
}

describe('what brings a pass', () => {
  test('the start, as a resync, behind a trigger that came before it', async () => {
    const { runner, ref, seen } = await start('abc');
    runner.trigger(ref('c'));
    runner.trigger(ref('missing'));
    runner.start();
    await expect.poll(() => seen).toEqual(['c', 'a~', 'b~']);
  });

  test('resyncs begin one in each turn of the event loop, until all workers are busy, and other passes at once', async () => {
    const held = Promise.withResolvers<Outcome>();
    onTestFinished(() => held.resolve(done()));
    const turns: number[] = [];
    let turn = 0;
    const reconcile = () => (turns.push(turn), held.promise);
    const { runner, ref, seen } = await start('abcdef', { concurrency: 5, reconcile });
    const count = () => turns.length < 5 && setImmediate(() => (turn++, count()));
    count();
    for (const name of 'ef') runner.trigger(ref(name));
    runner.start();
    await expect.poll(() => seen).toEqual(['e', 'f', 'a~', 'b~', 'c~']);
    expect(turns.map((each) => each - turns[0]!)).toEqual([0, 0, 1, 2, 3]);
  });

  test('the sync period, except for objects that skip it and until they are asked for', async () => {
    const skipsResync = ({ metadata: { name } }: Gadget) => name === 'a' || JSON.parse(name);
    const { runner, ref, seen } = await start('ab', { skipsResync }, 50);
    const passes = (name: string) => seen.filter((each) => each === name).length;
    runner.start();
    await expect.poll(() => passes('b~')).toBeGreaterThan(3);
    expect(passes('a~')).toBe(1);
    runner.resync(ref('a'));
    await expect.poll(() => passes('a~')).toBe(2);
  });

  test('a change of spec or metadata, but not of the status alone', async () => {
    const { runner, other, ref, settled } = await start('abc');
    runner.start();
    await settled();
    await other.patch(Gadget, ref('a'), { spec: { size: 1 } });
    await other.patch(Gadget, ref('b'), { status: { size: 1 } }, { subresource: 'status' });
    await other.patch(Gadget, ref('c'), { metadata: { annotations: { x: 'y' } } });
    expect(await settled()).toEqual(['a~', 'b~', 'c~', 'a', 'c']);
  });

  test('what a filter lets through', async () => {
    const { runner, other, ref, settled } = await start('ab', {
      filter: ({ previous, current }) => !previous || !!current?.status,
    });
    runner.start();
    await settled();
    await other.patch(Gadget, ref('a'), { spec: { size: 1 } });
    await other.patch(Gadget, ref('b'), { status: { size: 1 } }, { subresource: 'status' });
    expect(await settled()).toEqual(['a~', 'b~', 'b']);
  });

  test('an owned object, and both ends of a mapping that moved', async () => {
    const { controller, cache, create, other, ref } = await startRig(plane);
    const [owner] = [await create('a'), await create('b'), await create('c')];
    const maps = cache.store(ConfigMap);
    const seen: string[] = [];
    controller(Gadget, {
      watches: [owned(maps), mapped(maps, ({ data }) => (data ? [ref(data.for!)] : []))],
      reconcile: ({ metadata }) => (seen.push(metadata.name), done()),
    }).start();
    const expectPasses = async (names: string) => {
      await expect.poll(() => seen.join('')).toBe(names);
      seen.length = 0;
    };
    await expectPasses('abc');
    await other.create(ConfigMap, { metadata: { ...ref('child'), ownerReferences: [controllerReference(owner)] } });
    await expectPasses('a');
    await other.create(ConfigMap, { metadata: ref('pointer'), data: { for: 'b' } });
    await expectPasses('b');
    await other.patch(ConfigMap, ref('pointer'), { data: { for: 'c' } });
    await expectPasses('bc');
    await other.delete(ConfigMap, ref('child'));
    await expectPasses('a');
  });

  test('a namespaced object, for its cluster-scoped owner', async () => {
    const { controller, cache, other, ref, namespace } = await startRig(plane);
    const resyncs: boolean[] = [];
    controller(Namespace, {
      watches: [owned(cache.store(ConfigMap))],
      reconcile: ({ metadata }, { isResync }) => (metadata.name === namespace && resyncs.push(isResync), done()),
    }).start();
    await expect.poll(() => resyncs).toEqual([true]);
    const ownerReferences = [controllerReference((await other.get(Namespace, { name: namespace }))!)];
    await other.create(ConfigMap, { metadata: { ...ref('child'), ownerReferences } });
    await expect.poll(() => resyncs).toEqual([true, false]);
  });

  test('a requeue and a retry, but never a permanent error', async () => {
    const outcomes = [waiting('Soon', '', { requeueAfterMs: 5 }), failed('Oops', ''), stalled('Never', '')];
    const { runner, seen, settled } = await start('a', { reconcile: () => outcomes.shift() ?? done() });
    runner.start();
    await expect.poll(() => seen).toHaveLength(3);
    expect(await settled()).toEqual(['a~', 'a', 'a']);
  });

  test('the sync period, also after a permanent error, but not during back-off', async () => {
    const reconcile = ({ metadata }: Gadget) =>
      metadata.name === 'a' ? failed('Oops', '', { requeueAfterMs: 600_000 }) : stalled('Never', '');
    const { runner, seen } = await start('ab', { reconcile }, 40);
    runner.start();
    await expect.poll(() => seen.slice(0, 5)).toEqual(['a~', 'b~', 'b~', 'b~', 'b~']);
  });

  test('inside the coalescing window, only an urgent trigger', async () => {
    const { runner, other, ref, settled } = await start('ab', { coalesceMs: 600_000 });
    runner.start();
    await settled();
    await other.patch(Gadget, ref('a'), { spec: { size: 1 } });
    runner.trigger(ref('a'));
    runner.trigger(ref('b'), { urgent: true });
    expect(await settled()).toEqual(['a~', 'b~', 'b']);
  });
});

describe('workers', () => {
  test('are capped, and a drain waits for them and starts no more', async () => {
    const gate = Promise.withResolvers<void>();
    const { runner, seen, metrics } = await start('abcde', {
      concurrency: 2,
      reconcile: () => gate.promise.then(() => done()),
    });
    runner.start();
    await expect.poll(() => metricValue(metrics, 'controller_runtime_active_workers')).toBe(2);
    expect(await metricValue(metrics, 'workqueue_depth', { priority: '-100' })).toBe(3);
    const drained = runner.drain().then(() => metricValue(metrics, 'controller_runtime_reconcile_total'));
    setImmediate(gate.resolve);
    expect([await drained, seen]).toEqual([2, ['a~', 'b~']]);
  });

  test('are freed by a timeout that the reconciler ignores, but its key is not, and it can write no more', async () => {
    const gate = Promise.withResolvers<void>();
    let lateWrite: Promise<unknown> | undefined;
    const { runner, ref, seen, settled } = await start('a', {
      timeoutMs: 20,
      async reconcile({ metadata }, { update }) {
        if (metadata.name === 'a')
          await (lateWrite ??= gate.promise.then(() => update({ spec: { size: 9 } }))).catch(() => {});
        return done();
      },
    });
    runner.start();
    await settled();
    runner.trigger(ref('a'), { urgent: true });
    expect(await settled()).toEqual(['a~']);
    gate.resolve();
    await expect(lateWrite).rejects.toMatchObject({ name: 'TimeoutError' });
    await expect.poll(() => seen).toContain('a');
  });

  test('on abort get their signal, keep their progress, and cannot hold up the drain', async () => {
    const { runner, seen, read, lines } = await start('ab', {
      concurrency: 2,
      async reconcile({ metadata }, { signal, status }) {
        await (metadata.name === 'a' ? once(signal, 'abort') : new Promise(() => {}));
        status.note = 'interrupted';
        throw signal.reason;
      },
    });
    runner.start();
    await expect.poll(() => seen).toHaveLength(2);
    runner.abort();
    await runner.drain();
    await expect.poll(async () => (await read('a'))!.status).toEqual({ note: 'interrupted' });
    expect(lines).toEqual([]);
  });

  test('outlive whatever one object throws', async () => {
    const throwers: Record<string, () => any> = {
      a: () => (undefined as any).field,
      b: () => Promise.reject(undefined),
      c: () => Promise.reject(Object.create(null)),
    };
    const { runner, settled, metrics, lines } = await start('abcd', {
      reconcile: ({ metadata }) => throwers[metadata.name]?.(),
    });
    runner.start();
    await expect.poll(settled).toContain('d~');
    expect(await metricValue(metrics, 'controller_runtime_reconcile_panics_total')).toBeGreaterThan(0);
    expect(lines).toMatchObject([
      { name: 'a', stack: expect.stringContaining('TypeError') },
      { name: 'b' },
      { name: 'c' },
    ]);
  });

  test.for([{ concurrency: 0 }, { timeoutMs: NaN }, { coalesceMs: -1 }])('refuse the limit %o', async (limit) => {
    await expect(start('', limit)).rejects.toThrow(`controller gadget: ${Object.keys(limit)[0]} must be`);
  });
});

test('two controllers of one name add up in the metrics', async () => {
  const { runner, controller, metrics } = await start('a', { concurrency: 2 });
  controller(Gadget, { concurrency: 3, reconcile: () => stalled('Never', '') }).start();
  runner.start();
  const expected = [
    'controller_runtime_reconcile_total{controller="gadget",result="success"} 1',
    'controller_runtime_reconcile_total{controller="gadget",result="error"} 1',
    'controller_runtime_reconcile_errors_total{controller="gadget"} 1',
    'controller_runtime_terminal_reconcile_errors_total{controller="gadget"} 1',
    'controller_runtime_reconcile_time_seconds_count{controller="gadget"} 2',
    'controller_runtime_max_concurrent_reconciles{controller="gadget"} 5',
    'workqueue_adds_total{name="gadget",controller="gadget"} 2',
    'workqueue_retries_total{name="gadget",controller="gadget"} 0',
    'workqueue_queue_duration_seconds_count{name="gadget",controller="gadget"} 2',
    'workqueue_work_duration_seconds_count{name="gadget",controller="gadget"} 2',
    'workqueue_unfinished_work_seconds{name="gadget",controller="gadget"} 0',
  ];
  await expect.poll(async () => (await metrics.metrics()).split('\n')).toEqual(expect.arrayContaining(expected));
});

test('each pass is the root of a trace, with a child for each call', async () => {
  const spans: any[] = [];
  const resolved = () => Promise.resolve();
  const collector = {
    onStart() {},
    onEnd: (span: unknown) => void spans.push(span),
    forceFlush: resolved,
    shutdown: resolved,
  };
  const sdk = new NodeSDK({
    spanProcessors: [collector],
    metricReaders: [],
    logRecordProcessors: [],
    autoDetectResources: false,
  });
  sdk.start();
  onTestFinished(() => sdk.shutdown());
  const { runner } = await start('ab', {
    reconcile: async ({ metadata }, { client, status }) => (
      await client.get(ConfigMap, metadata),
      (status.size = 1),
      done()
    ),
  });
  runner.start();
  const tree = () =>
    spans
      .filter((span) => !span.parentSpanContext)
      .map((root) => [
        root.name,
        ...spans
          .filter((span) => span.parentSpanContext?.spanId === root.spanContext().spanId)
          .map((span) => span.name),
      ]);
  const pass = ['Reconcile gadget', 'Kubernetes GET', 'Kubernetes PATCH'];
  await expect.poll(tree).toEqual([pass, pass]);
});
