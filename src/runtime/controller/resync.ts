import { hash } from 'node:crypto';
import type { Store } from '../cache/store.ts';
import { keyOf, type KubeObject } from '../kinds/object.ts';
import { maxTimerMs } from '../queue/timer.ts';

export interface ResyncOptions<T> {
  periodMs: number;
  groupOf: ((object: T) => string) | undefined;
  resync: (object: T) => void;
  skips?: ((object: T) => boolean) | undefined;
}

/** Each time that an idle process wakes, it finds the processor's caches cold. */
const maxSlots = 60;
const minSlotMs = 20;

/**
 * Resyncs every object once per period. A group's time within the period depends only on its name and the process's
 * clock, so it is the same in every controller. Returns a function that stops the resyncs.
 */
export function scheduleResyncs<T extends KubeObject>(
  store: Pick<Store<T>, 'index'>,
  options: ResyncOptions<T>,
): () => void {
  const { periodMs, groupOf, resync, skips } = options;
  if (!(periodMs > 0 && Number.isFinite(periodMs))) return () => {};
  const slots = Math.min(maxSlots, Math.ceil(periodMs / minSlotMs));
  const slotMs = periodMs / slots;
  const inSlot = store.index((object) => {
    const digest = hash('sha1', groupOrKey(object, groupOf));
    return [String(Number.parseInt(digest.slice(0, 8), 16) % slots)];
  });
  const currentTick = () => Math.floor(performance.now() / slotMs);
  const untilNextTick = () => Math.min(Math.ceil(slotMs - (performance.now() % slotMs)), maxTimerMs);
  let visited = currentTick();
  const visit = () => {
    const tick = currentTick();
    // A process that was blocked catches up on the time slots that it missed, each at most once.
    for (visited = Math.max(visited, tick - slots); visited < tick;)
      for (const object of inSlot(String(++visited % slots))) if (!isSkipped(object, skips)) resync(object);
    timer = setTimeout(visit, untilNextTick());
  };
  let timer = setTimeout(visit, untilNextTick());
  return () => clearTimeout(timer);
}

function isSkipped<T>(object: T, skips: ResyncOptions<T>['skips']): boolean {
  try {
    return skips?.(object) ?? false;
  } catch {
    // Its pass will report what is wrong with it.
    return false;
  }
}

function groupOrKey<T extends KubeObject>(object: T, groupOf: ((object: T) => string) | undefined): string {
  try {
    return groupOf?.(object) ?? keyOf(object.metadata);
  } catch {
    // An object too malformed to group still needs its resyncs.
    return keyOf(object.metadata);
  }
}
