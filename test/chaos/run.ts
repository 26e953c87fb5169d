// One history being lived, from the first step until nothing is left.
import { setTimeout as sleep } from 'node:timers/promises';
import { differences } from './checker/convergence.ts';
import { managerWrites, violations } from './checker/safety.ts';
import { historyOf, type Step } from './history/history.ts';
import type { Intent } from './history/intent.ts';
import { IDENTITY } from './history/manifests.ts';
import { kinds } from './stage/kinds.ts';
import type { Stage } from './stage/stage.ts';
import { Tenant } from './stage/tenant.ts';

/** A history has failed to converge when nothing has happened for this long, which exceeds every backoff. */
const STUCK_MS = 130_000;
const LONGEST_MS = 600_000;
const LOOK_MS = 250;

export class Run {
  readonly seed: number;
  readonly tenant: Tenant;
  readonly journal: string[] = [];
  readonly failures: string[] = [];
  actions = 0;
  /** How many steps are done. */
  progress = 0;
  #intent: Intent = [];
  readonly #steps: Step[];

  constructor(stage: Stage, seed: number, tenant = new Tenant(stage, `seed-${seed}`)) {
    this.seed = seed;
    this.tenant = tenant;
    this.#steps = historyOf(seed);
  }

  note(text: string) {
    this.journal.push(`${new Date().toISOString().slice(11, 23)} ${text}`);
  }

  /** `beforeStep` may hold it back. A manager that does nothing for `patienceMs` is not waited for any longer. */
  async play(patienceMs: number, beforeStep?: (index: number) => unknown) {
    const lifts = new Map<number, (() => void)[]>();
    await this.tenant.moveIn();
    for (const [index, step] of this.#steps.entries()) {
      await beforeStep?.(index);
      for (const lift of lifts.get(index) ?? []) lift();
      const result = await step.run(this.tenant);
      const end = index + (step.lastsSteps ?? Infinity);
      if (typeof result === 'function') lifts.set(end, [...(lifts.get(end) ?? []), result as () => void]);
      if (!step.isFault && result !== false) this.actions += 1;
      const outcome = result === false ? ': nothing to do it to' : '';
      this.note(`${String(index).padStart(2)} ${step.isFault ? 'FAULT ' : ''}${step.kind} ${step.text}${outcome}`);
      this.#intent = step.intent;
      this.progress = index + 1;
      await (step.after === 'settle' ? this.#catchUp(patienceMs) : sleep(step.after));
    }
  }

  /** Waits until all is as wanted, and has been left alone for `stillMs`. */
  async converge(stillMs = 0) {
    const testimony = this.tenant.stage.witness.testimonyOf(this.tenant.namespace);
    const began = Date.now();
    const deadline = began + LONGEST_MS;
    for (;;) {
      const { changedAt } = testimony;
      await sleep(Math.min(2 * LOOK_MS + (Date.now() - changedAt) / 4, 3000));
      // Looking is dear, and finds nothing final while objects are changing.
      if (testimony.changedAt !== changedAt && Date.now() < deadline) continue;
      if (this.judge()) return;
      const found = await this.#differences();
      const stillFor = Date.now() - Math.max(changedAt, managerWrites(this.tenant).at(-1)?.time ?? 0);
      if (found.length === 0 && stillFor >= stillMs) return this.note('converged');
      if (found.length === 0) found.push('not quiet: it is as wanted, and still being written');
      // Until now a fault may have held it still.
      if (Math.min(stillFor, Date.now() - began) > STUCK_MS || Date.now() > deadline)
        return void this.failures.push(...found);
    }
  }

  /** Adds what must never have happened to the failures, and tells whether there are any. */
  judge() {
    const found = [...violations(this.tenant, this.#intent)];
    this.failures.push(...found.filter((violation) => !this.failures.includes(violation)));
    return this.failures.length > 0;
  }

  async tearDown() {
    const { tenant } = this;
    this.note('delete everything');
    this.#intent = this.#intent.map((cluster) => ({ ...cluster, isDeleted: true }));
    for (const { name } of this.#intent) await tenant.retire(kinds.Cluster, name);
    await tenant.delete(kinds.AzureClusterIdentity, IDENTITY);
    await this.converge();
    this.judge();
  }

  /** It goes by activity and not by the clock, so that a slow machine reaches the same depths as a quick one. */
  async #catchUp(patienceMs: number) {
    const { witness, replicas } = this.tenant.stage;
    const testimony = witness.testimonyOf(this.tenant.namespace);
    for (let idleMs = 0, waitedMs = 0; idleMs < patienceMs && waitedMs < 20 * patienceMs; waitedMs += LOOK_MS) {
      const { changedAt } = testimony;
      await sleep(LOOK_MS);
      if (testimony.changedAt !== changedAt || !replicas.isLed()) idleMs = 0;
      else if (idleMs % (4 * LOOK_MS) === 0 && (await this.#differences(1)).length === 0) return;
      else idleMs += LOOK_MS;
    }
  }

  async #differences(most = 20) {
    const { tenant } = this;
    // As a MachineHealthCheck would.
    for (const { metadata, status } of tenant.named(kinds.AzureMachine)) {
      if (status?.failureReason && !metadata.deletionTimestamp) await tenant.delete(kinds.Machine, metadata.name);
    }
    const held = tenant.named(kinds.AzureClusterIdentity).filter(({ metadata }) => metadata.deletionTimestamp);
    const found = differences(tenant, this.#intent).take(most);
    return [...found, ...held.map(() => 'stuck: the AzureClusterIdentity has not gone')];
  }
}
