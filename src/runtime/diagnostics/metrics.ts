import type { Registry } from 'prom-client';
import { notFound, requireMethod, type Handler } from '../serving/http.ts';

export function metricsHandler(registry: Registry): Handler {
  return async (request) => {
    if (request.path !== '/metrics') notFound();
    requireMethod(request, 'GET', 'HEAD');
    return { type: registry.contentType, body: await registry.metrics() };
  };
}
