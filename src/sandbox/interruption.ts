/** Aborts on the first SIGINT, SIGTERM or SIGHUP. Later ones are ignored, since make and npm pass Ctrl-C on a second time. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => controller.abort(new Error(`stopped by ${name}`)));
  }
  return controller.signal;
}
