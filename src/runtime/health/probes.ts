import { messageOf } from '../client/api-error.ts';
import { notFound, type Handler, type Reply } from '../serving/http.ts';

/** Throws to say that the process is not healthy, or not ready. */
export type HealthCheck = () => void | Promise<void>;

export type Probes = Readonly<Record<'healthz' | 'readyz', Map<string, HealthCheck>>>;

/** Serves `/healthz` and `/readyz` in the format of Kubernetes' own components. */
export function probeHandler(probes: Probes): Handler {
  return async ({ path, query }) => {
    const [, probe, name] = /^\/(healthz|readyz)(?:\/(.*))?$/.exec(path) ?? notFound();
    const registered = probes[probe as keyof Probes];
    const checks = registered.size > 0 ? registered : new Map([['ping', () => {}]]);
    if (!name) return runAll(checks, query);
    const failure = await failureOf(checks.get(name) ?? notFound());
    return failure === undefined ? { body: 'ok' } : { status: 500, body: `internal server error: ${failure}\n` };
  };
}

async function runAll(checks: ReadonlyMap<string, HealthCheck>, query: URLSearchParams): Promise<Reply> {
  const excluded = new Set(query.getAll('exclude').flatMap((names) => names.split(',').map((name) => name.trim())));
  const lines = await Promise.all(
    [...checks]
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .map(async ([name, check]) => {
        if (excluded.has(name)) return `[+]${name} excluded: ok`;
        return (await failureOf(check)) === undefined ? `[+]${name} ok` : `[-]${name} failed: reason withheld`;
      }),
  );
  const failed = lines.some((line) => line.startsWith('[-]'));
  if (!failed && !query.has('verbose')) return { body: 'ok' };

  const unknown = [...excluded].filter((name) => !checks.has(name)).toSorted();
  if (unknown.length > 0) {
    const names = unknown.map((name) => JSON.stringify(name)).join(',');
    lines.push(`warn: some health checks cannot be excluded: no matches for ${names}`);
  }
  lines.push(`healthz check ${failed ? 'failed' : 'passed'}`);
  return { status: failed ? 500 : 200, body: `${lines.join('\n')}\n` };
}

async function failureOf(check: HealthCheck): Promise<string | undefined> {
  try {
    await check();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
