import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { Client } from '../client/client.ts';
import { levelOfVerbosity } from '../logging/logger.ts';
import { HttpError, readBody, requireMethod, type Handler, type HttpRequest, type Reply } from '../serving/http.ts';
import { Authorizer } from './authorizer.ts';
import { metricsHandler } from './metrics.ts';
import type { Profiler } from './profiler.ts';

export { selfSignedCertificate } from './self-signed.ts';

/** Metrics, profiles and the log level, for those whom the cluster's RBAC allows. */
export function secureDiagnostics(parts: {
  client: Client;
  log: Logger;
  metrics: Registry;
  profiler: Profiler;
}): Handler {
  const authorizer = new Authorizer(parts.client);
  const serveMetrics = metricsHandler(parts.metrics);
  return async (request) => {
    await authorizer.authorize(request);
    if (request.path === '/debug/flags/v') return setVerbosity(request, parts.log);
    return request.path.startsWith('/debug/') ? parts.profiler.handle(request) : serveMetrics(request);
  };
}

async function setVerbosity(request: HttpRequest, log: Logger): Promise<Reply> {
  requireMethod(request, 'PUT');
  const verbosity = (await readBody(request, 64)).toString().trim();
  if (!/^\d+$/.test(verbosity)) throw new HttpError(400, 'the body must be a verbosity, such as 4');
  log.level = levelOfVerbosity(Number(verbosity));
  log.info({ verbosity: Number(verbosity) }, 'Changed the log level');
  return { body: `the log level is now ${log.level}\n` };
}
