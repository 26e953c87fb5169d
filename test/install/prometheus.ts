// Real Prometheus, set up from config/prometheus as the Prometheus Operator would, but with shorter times.
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { startChild } from '../../src/sandbox/child.ts';
import { pathOf } from '../../src/sandbox/control-plane/programs.ts';
import { freePort } from '../../src/sandbox/ports.ts';
import type { ControlPlaneAccess } from '../../src/sandbox/testing.ts';
import { built, only, selects } from '../support/shipped.ts';

export const provider = built('config/default');
export const overlay = built('config/prometheus');
const monitor = only(overlay, 'ServiceMonitor');
const { groups } = only(overlay, 'PrometheusRule').spec;

const SCRAPE_SECONDS = 2;
/** Minutes as the test's seconds. No span is under three scrapes, so a range always holds a rate. */
const shortened = (minutes: string) => Math.max(3 * SCRAPE_SECONDS, Math.ceil(Number(minutes) / 6));
const AGE = /(\d+) \* 60\b/g;

/** `afterSeconds` is how long a fault must have lasted. */
export const alerts: { alert: string; afterSeconds: number; rule: object }[] = groups
  .flatMap(({ rules }: any) => rules)
  .map((rule: any) => {
    const pending = shortened(/^(\d+)m$/.exec(rule.for)![1]!);
    const [age = 0] = [...rule.expr.matchAll(AGE)].map(([, minutes]) => shortened(minutes));
    const expr = (rule.expr as string)
      .replace(AGE, (_, minutes) => String(shortened(minutes)))
      .replace(/\[(\d+)m\]/g, (_, minutes) => `[${shortened(minutes)}s]`);
    return { alert: rule.alert, afterSeconds: age + pending, rule: { ...rule, expr, for: `${pending}s` } };
  });

/** `pods` gives each replica's address in place of the Service's endpoints, which may not be on loopback. */
async function scrapeConfigOf({ kubectl }: ControlPlaneAccess, pods: Record<string, string>, dir: string) {
  const { namespace } = monitor.metadata;
  const fileOf = async ({ name, key }: any) => {
    const { data } = JSON.parse(await kubectl(['get', 'secret', name, '--namespace', namespace, '--output=json']));
    await writeFile(join(dir, key), atob(data[key]));
    return join(dir, key);
  };
  const [{ port, scheme, interval: _, honorLabels, authorization, tlsConfig, ...unknown }] = monitor.spec.endpoints;
  const { serverName, ca, ...unknownTls } = tlsConfig;
  const ignored = Object.keys({ ...unknown, ...unknownTls });
  if (ignored.length > 0) throw new Error(`teach this test the ServiceMonitor's ${ignored.join(' and ')}`);
  const { metadata } = only(
    provider,
    'Service',
    (service) =>
      service.metadata.namespace === namespace &&
      selects(monitor.spec.selector.matchLabels, service) &&
      service.spec.ports.some(({ name }: any) => name === port),
  );
  const labels = { job: metadata.labels[monitor.spec.jobLabel] ?? metadata.name, namespace, service: metadata.name };
  return {
    job_name: `serviceMonitor/${namespace}/${monitor.metadata.name}/0`,
    scheme,
    honor_labels: honorLabels,
    follow_redirects: false,
    authorization: { credentials_file: await fileOf(authorization.credentials) },
    tls_config: { server_name: serverName, ca_file: await fileOf(ca.secret) },
    static_configs: Object.entries(pods).map(([pod, address]) => ({ targets: [address], labels: { ...labels, pod } })),
  };
}

export interface Series {
  metric: Record<string, string>;
  /** Seconds since the epoch, and the value. */
  values: [number, string][];
}

/** Resolves once every pod has been scraped. It stops when the test ends. */
export async function startPrometheus(controlPlane: ControlPlaneAccess, pods: Record<string, string>) {
  const dir = await mkdtemp(join(controlPlane.dir, 'prometheus-'));
  const config = {
    global: { scrape_interval: `${SCRAPE_SECONDS}s`, evaluation_interval: '1s' },
    rule_files: ['rules.yaml'],
    scrape_configs: [await scrapeConfigOf(controlPlane, pods, dir)],
  };
  const rules = { groups: [{ name: 'all', rules: alerts.map(({ rule }) => rule) }] };
  await writeFile(join(dir, 'config.yaml'), stringify(config));
  await writeFile(join(dir, 'rules.yaml'), '');

  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    `--config.file=${dir}/config.yaml`,
    `--storage.tsdb.path=${dir}/data`,
    `--web.listen-address=${address}`,
    '--web.enable-lifecycle',
  ];
  const command = [pathOf('prometheus'), ...flags];
  const child = startChild({ name: 'Prometheus', command, logFile: join(dir, 'log'), env: {} });
  onTestFinished(() => child.stop());
  await child.ready(async () => (await fetch(`http://${address}/-/ready`)).ok);

  async function api(path: string, query: Record<string, string> = {}): Promise<any> {
    const search = new URLSearchParams(query).toString();
    const reply: any = await (await fetch(`http://${address}/api/v1/${path}?${search}`)).json();
    if (reply.status !== 'success') throw new Error(`${query.query ?? path}: ${reply.error}`);
    return reply.data;
  }

  const health = async () => (await api('targets')).activeTargets.map((it: any) => it.lastError || it.health);
  await expect.poll(health).toEqual(Object.keys(pods).map(() => 'up'));
  // Only now, since finding the targets takes as long as a shortened alert.
  await writeFile(join(dir, 'rules.yaml'), stringify(rules));
  const reload = await fetch(`http://${address}/-/reload`, { method: 'POST' });
  if (!reload.ok) throw new Error(await reload.text());
  const startedAt = Math.floor(Date.now() / 1000);

  return {
    api,
    async now(query: string): Promise<Series[]> {
      return (await api('query', { query })).result.map(({ metric, value }: any) => ({ metric, values: [value] }));
    },
    async sinceStart(query: string): Promise<Series[]> {
      const range = { start: String(startedAt), end: String(Date.now() / 1000), step: '0.5' };
      return (await api('query_range', { query, ...range })).result;
    },
  };
}
