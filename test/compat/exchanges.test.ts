import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { simulatedAzure, type RawReply } from '../support/simulated-azure.ts';
import { differences, EXCEPTIONS, type Difference, type Exception } from './exchanges-fields.ts';
import { inSendOrder, isPoll, isRefusedWrite, pathOf, seedEarlierState, type Exchange } from './exchanges-state.ts';

const folder = join(process.env.CORPUS ?? '', 'azure/exchanges');
const files = readdirSync(folder).filter((name) => name.endsWith('.json'));
const tally = { all: 0, protocol: 0, exact: 0, seeds: 0, excepted: new Map<Exception, Set<Exchange>>() };

const FINAL = /^(Succeeded|Failed|Canceled)$/;
const errorCode = (exchange?: Exchange) => exchange?.response.body?.error?.code;
const POLL_HEADERS = ['azure-asyncoperation', 'location'];

/** What may never differ: the status, the async headers, the operation's status and the error codes. */
function protocolOf({ status, headers, body }: RawReply, keptRetryAfter: boolean) {
  const error = body?.error ?? (body?.code && body);
  return {
    status,
    headers: POLL_HEADERS.filter((name) => name in headers),
    retryAfter: keptRetryAfter ? headers['retry-after'] : undefined,
    operation: body?.status,
    code: error?.code,
    wrapped: error && 'error' in body,
    detail: error?.code === 'RetryableError' ? error.details[0].code : undefined,
  };
}

function showsUnfinished({ request, response }: Exchange, recordedUrls: string[], resource: string): boolean {
  if (request.method !== 'GET') return false;
  if (recordedUrls.includes(pathOf(request.url)))
    return response.status === 202 || !FINAL.test(response.body?.status ?? 'Succeeded');
  return pathOf(request.url) === resource && response.body?.properties?.provisioningState === 'Deleting';
}

function exceptionFor({ path, azure, simulator }: Difference, url: string): Exception | undefined {
  const kind = simulator === undefined ? 'missing' : azure === undefined ? 'extra' : undefined;
  return EXCEPTIONS.find(
    (each) => each.path.test(path) && (each.url?.test(url) ?? true) && (each.when ?? kind) === kind,
  );
}

/**
 * A recording has no clock, so the replay supplies time: an operation runs for as long as a later call shows it
 * running or a write is refused, and a minute passes where a reply shows that a lag is over.
 */
async function replay(exchanges: Exchange[], keptRetryAfter: boolean) {
  // AKS puts an error into the polls of some deletions that go well, and not of others.
  const strayAksErrors = exchanges.some((each) => errorCode(each) === 'NotLatestOperation');
  const { simulator, call } = await simulatedAzure({
    latency: 'real',
    manualClock: true,
    switches: { listLagSeconds: 0, strayAksErrors },
  });
  const problems: unknown[] = [];
  const seeds = seedEarlierState(simulator, exchanges);
  const pollUrls = new Map<string, string>();
  const started = new Map<string, string[]>();
  const principals = new Map<string, string>();
  simulator.addFault({ kind: 'operation-held' });

  for (const [index, exchange] of exchanges.entries()) {
    const { request, response } = exchange;
    const coming = exchanges.slice(index);
    for (const { id, resource } of isRefusedWrite(exchange) ? [] : simulator.operations()) {
      if (!coming.some((each) => showsUnfinished(each, started.get(id) ?? [], resource))) simulator.finishOperation(id);
    }
    if (errorCode(exchange) === 'ResourceNotFound' || errorCode(exchanges[index - 1]) === 'PrincipalNotFound')
      simulator.advanceClock(60_000);

    const url = isPoll(exchange) ? pollUrls.get(request.url.replace(/[?&](p|api-version)=[^&]*/g, ''))! : request.url;
    const principalId = principals.get(request.body?.properties?.principalId);
    const body = principalId ? { properties: { ...request.body.properties, principalId } } : request.body;
    const reply = await call(request.method, url, body, request.headers);

    for (const name of POLL_HEADERS.filter((each) => response.headers[each] && reply.headers[each])) {
      const recorded = response.headers[name]!.replace(/^https:\/\/[^/]+/, '');
      const id = pathOf(reply.headers[name]!).split('/').at(-1)!;
      pollUrls.set(recorded.replace(/[?&](p|api-version)=[^&]*/g, ''), reply.headers[name]!);
      started.set(id, [...(started.get(id) ?? []), pathOf(recorded)]);
    }
    if (response.body?.properties?.clientId)
      principals.set(response.body.properties.principalId, reply.body.properties.principalId);

    const where = `${index} ${request.method} ${pathOf(request.url).split('/').slice(-2).join('/').slice(0, 80)}`;
    const broken = differences(protocolOf(response, keptRetryAfter), protocolOf(reply, keptRetryAfter));
    const fields = differences(response.body || undefined, reply.body);
    problems.push(...broken.map((each) => ({ where, protocol: each, said: reply.body?.error?.message })));
    for (const difference of broken.length > 0 ? [] : fields) {
      const exception = exceptionFor(difference, request.url);
      if (exception) tally.excepted.set(exception, (tally.excepted.get(exception) ?? new Set()).add(exchange));
      else problems.push({ where, ...difference });
    }
    tally.all += 1;
    tally.protocol += Number(broken.length === 0);
    tally.exact += Number(broken.length + fields.length === 0);
    tally.seeds += Number(seeds.has(exchange));
  }
  await simulator.close();
  return problems;
}

test.each(files)('the simulator answers as Azure did in %s', async (name) => {
  const { source, exchanges } = JSON.parse(readFileSync(join(folder, name), 'utf8'));
  // The CLI's recorder drops Retry-After.
  const problems = await replay(inSendOrder(exchanges), !source.includes('azure-cli'));
  expect(problems.map((each) => JSON.stringify(each))).toEqual([]);
});

test('every listed exception is needed by some recording', () => {
  expect(files.length).toBeGreaterThan(0);
  expect(EXCEPTIONS.filter((each) => !tally.excepted.has(each)).map(({ reason }) => reason)).toEqual([]);
});

afterAll(() => {
  const lines = [
    `${tally.protocol} of ${tally.all} exchanges match in status, async headers and error codes.`,
    `${tally.exact} match in every field too. ${tally.seeds} replies also served to seed earlier state.`,
    'Exceptions, by the number of exchanges that they touch:',
    ...[...tally.excepted].map(([{ reason }, touched]) => `${String(touched.size).padStart(4)}  ${reason}`),
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
});
