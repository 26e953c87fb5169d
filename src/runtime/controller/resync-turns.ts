// All controllers of a process together begin one resync in each turn of the event loop. A process that waits for its
// servers still fills every worker. One that is short of CPU keeps few passes in progress, so that an edit does not wait
// behind them at each step, and their garbage is collected while that is cheap.
import { setImmediate } from 'node:timers';

const waiting = new Set<() => void>();

/** Calls `begin` in a later turn, after those that asked earlier. Asking again before then changes nothing. */
export function requestResyncTurn(begin: () => void): void {
  if (waiting.size === 0) setImmediate(grantTurn);
  waiting.add(begin);
}

function grantTurn(): void {
  const begin = waiting.values().next().value as () => void;
  waiting.delete(begin);
  if (waiting.size > 0) setImmediate(grantTurn);
  begin();
}
