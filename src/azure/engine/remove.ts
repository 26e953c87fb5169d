// Deletes one resource, on the evidence of a read made just before.
import type { Arm, ArmResource, Written } from '../client/arm.ts';
import type { Target } from './blueprint.ts';
import { isForbidden, isScopeGone, provisioningOf } from './observe.ts';
import type { Finding, Run, Write } from './run.ts';

/** Has the last word on deleting a resource that is ours: text says why it must stay for now. */
export type RemovalGuard = (target: Target, live: ArmResource) => Promise<string | undefined>;

export async function remove(run: Run, target: Target, guard?: RemovalGuard): Promise<Finding> {
  if (target.keep) return { state: 'kept' };
  const running = await run.operationOn(target);
  if (running && (running.action === 'delete' || !target.type.deletePreempts))
    return { state: 'busy', action: 'delete' };
  if (running) run.shared.tracker.abandon(target.id);

  const decide = (): Promise<Write | Finding> => assessRemoval(run, target, guard);
  if (!run.writer) {
    const step = await decide();
    return 'send' in step ? { state: 'planned', action: 'delete' } : step;
  }
  const step = (await run.write(target, { action: 'delete', body: {} }, decide)) ?? (await assessRemoval(run, target));
  if ('send' in step) return { state: 'busy', action: 'delete', retryAfterMs: run.shared.retryMs };
  if (isForbidden(step.error) && (await isScopeGone(run.writer.arm, target.id, run.call))) return { state: 'gone' };
  return step;
}

async function assessRemoval(run: Run, target: Target, guard?: RemovalGuard): Promise<Write | Finding> {
  const { id, type } = target;
  const { live, ownership } = await run.sight(target, { fresh: true });
  if (!live) return { state: 'gone' };
  if (ownership.state !== 'ours') return { state: 'kept', live, borrowed: true };
  if (type.inUse?.(live)) return { state: 'kept', live };
  const { retryMs } = run.shared;
  if (provisioningOf(live) === 'deleting') return { state: 'busy', action: 'delete', live, retryAfterMs: retryMs };
  const message = await guard?.(target, live);
  if (message) return { state: 'blocked', action: 'delete', live, message, retryAfterMs: retryMs };
  return {
    change: { action: 'delete', id, fields: [], cause: 'spec' },
    send: (arm: Arm): Promise<Written> =>
      arm.write('DELETE', id, { ...run.call, apiVersion: type.apiVersion, query: type.deleteQuery }),
  };
}
