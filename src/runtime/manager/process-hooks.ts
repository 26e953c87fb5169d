import type { Logger } from 'pino';

const stopSignals = ['SIGTERM', 'SIGINT'] as const;

/** Makes the process serve one manager, and returns a function that undoes it. */
export function hookProcess(log: Logger, stop: () => void): () => void {
  let isStopping = false;
  const onSignal = (signal: NodeJS.Signals) => {
    if (isStopping) {
      log.warn({ signal }, 'Exiting at once on a second signal');
      process.exit(1);
    }
    isStopping = true;
    log.info({ signal }, 'Stopping');
    stop();
  };
  // Node would exit, and one reconciler's forgotten `await` would stop every other object.
  const onRejection = (err: unknown) => log.error({ err }, 'A promise was rejected and nothing handled it');

  for (const signal of stopSignals) process.on(signal, onSignal);
  process.on('unhandledRejection', onRejection);
  return () => {
    for (const signal of stopSignals) process.off(signal, onSignal);
    process.off('unhandledRejection', onRejection);
  };
}
