// The smoke test runs here as it would against Azure, but is pointed at the simulator and kept on loopback.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { isResourceGraphQuery } from '../../src/sandbox/simulator/index.ts';
import { packagePath } from '../../src/sandbox/package-root.ts';
import { createCertificates, startAzureSimulator } from '../../src/sandbox/testing.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

const slowly = { timeout: 120_000 };

/** What the simulator answers to each probe. */
const ANSWERS = {
  "A group's permissions list the actions of the caller's roles": 'listed',
  'Contributor excludes the writing of role assignments': 'excluded',
  "A subnet that is created with Capstan's API version has default outbound access": 'default outbound access',
  'A subnet that is created with API version 2025-07-01 is private': 'private',
  "A peering is out of sync after the other vnet's address space changes":
    'LocalNotInSync, and FullyInSync after a sync',
  'A deleted half of a peering cannot be created again while the other half exists':
    'Disconnected, and then 400 RemotePeeringIsDisconnected',
  'A vnet cannot have two peers with one address range': '400 VnetAddressSpaceOverlapsWithAlreadyPeeredVnet',
  'A route to an appliance needs its address': '400 MissingNextHopIpAddress',
  'Two routes cannot have one prefix': '400 RouteConflict',
  'Standard_D2s_v5 has premium storage, and no local disk': 'PremiumIO True, EphemeralOSDiskSupported False',
  'Standard_D2s_v6 attaches disks by NVMe, and boots only generation 2':
    'DiskControllerTypes NVMe, HyperVGenerations V2',
  'The default image is generation 1 and x64': 'V1 x64',
  'A size that boots only generation 2 is refused the default image': '400 BadRequest',
  'A size with no local disk cannot have an ephemeral OS disk': '400 InvalidParameter',
  'Premium_LRS needs a size with premium storage': '400 InvalidParameter',
  'A spot instance with an ephemeral OS disk cannot be deallocated on eviction': '400 InvalidParameter',
  "A scale set cannot change its OS disk's storage type": '409 PropertyChangeNotAllowed',
  'A scale set cannot change from a marketplace image to a gallery image': '409 OperationNotAllowed',
  'AKS creates no cluster of an unsupported version': '400 K8sVersionNotSupported',
  "AKS gives a cluster's identity no role on a subnet outside its node group": '0 role assignments',
  "AKS refuses one write that changes both a pool's version and its count": '400 OperationNotAllowed',
  "An AKS extension's protected settings are returned blank": '""',
};

async function scene() {
  const folder = scratchFolder();
  const tls = await createCertificates();
  const simulator = await startAzureSimulator({ tls });
  onTestFinished(() => simulator.close());
  const cloud = {
    name: 'AzurePublicCloud',
    resourceManagerEndpoint: simulator.url,
    activeDirectoryEndpoint: simulator.url,
    tokenAudience: 'https://management.core.windows.net/',
    resourceManagerVMDNSSuffix: 'cloudapp.azure.com',
  };
  writeFileSync(join(folder, 'cloud.json'), JSON.stringify(cloud));
  writeFileSync(join(folder, 'ca.crt'), tls.ca);
  const credentials = {
    AZURE_SUBSCRIPTION_ID: randomUUID(),
    AZURE_TENANT_ID: randomUUID(),
    AZURE_CLIENT_ID: randomUUID(),
    AZURE_CLIENT_SECRET: `secret-${randomUUID()}`,
  };
  const bystander = `/subscriptions/${credentials.AZURE_SUBSCRIPTION_ID}/resourceGroups/production`;
  simulator.seed({ id: bystander, location: 'eastus' });

  function start(changes: NodeJS.ProcessEnv = {}) {
    const { PATH, HOME, CAPSTAN_TOOLS_DIR, XDG_CACHE_HOME, KUBEBUILDER_ASSETS } = process.env;
    const env = {
      PATH,
      HOME,
      CAPSTAN_TOOLS_DIR,
      XDG_CACHE_HOME,
      KUBEBUILDER_ASSETS,
      TMPDIR: folder,
      NODE_OPTIONS: `--import=${pathToFileURL(packagePath('dist/loopback-guard.mjs')).href}`,
      NODE_EXTRA_CA_CERTS: join(folder, 'ca.crt'),
      AZURE_ENVIRONMENT_FILE: join(folder, 'cloud.json'),
      ...credentials,
      ...changes,
    };
    const child = spawn(process.execPath, [packagePath('scripts/smoke-azure/main.ts')], { env });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    onTestFailed(() => console.error(output));
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, output: () => output, ended: once(child, 'close').then(([code]) => ({ code, output })) };
  }

  const resources = (): any[] => simulator.resources();
  const left = () => resources().flatMap(({ id }) => (id === bystander ? [] : [id]));
  const find = (type: string) => resources().find(({ id }) => id.includes(`/${type}/`));
  const writes = () => simulator.requests().filter((call) => call.method !== 'GET' && !isResourceGraphQuery(call));
  return { folder, simulator, credentials, bystander, start, left, find, writes };
}

test('it creates a cluster in a group of its own, finds it quiet and deletes it, and then probes the rules', async () => {
  const { start, simulator, left, writes, bystander } = await scene();
  const { code, output } = await start().ended;

  expect(output).toMatch(/cost less than.*[1-9]\d* reads and 0 writes.*rules agree, 0 disagree.*Passed/s);
  expect(code).toBe(0);
  const [name] = /capstan-smoke-\w+/.exec(output)!;
  expect(writes().filter(({ path }) => !path.includes(`/${name}`))).toEqual([]);
  expect(writes().map(({ method, path }) => `${method} ${path}`)).toContainEqual(
    expect.stringMatching(/^PUT .*\/virtualMachines\//),
  );
  expect(
    writes().filter(({ userAgent, path }) => userAgent.includes('capstan-smoke') && !path.includes('-rules')),
  ).toEqual([]);
  expect(left()).toEqual([]);
  expect(simulator.resource(bystander)).toBeTruthy();
});

/** The answer that the run printed for each rule with this verdict. */
function answersIn(output: string, verdict: string): Record<string, string> {
  const lines = output.matchAll(new RegExp(`^ *\\d+ s {4}${verdict} +(.+?): (.+)$`, 'gm'));
  return Object.fromEntries([...lines].map(([, rule, answer]) => [rule, answer]));
}

test('each probe reaches its rule, in a tagged group that is gone afterwards', async () => {
  const { start, simulator, left, writes, bystander } = await scene();
  let tags: unknown;
  simulator.onChange(() => (tags ??= simulator.resources().find(({ name }) => String(name).endsWith('-rules'))?.tags));
  const { code, output } = await start({ SMOKE_ONLY: 'rules' }).ended;

  expect(answersIn(output, 'agree')).toEqual(ANSWERS);
  expect(answersIn(output, 'not probed')).toHaveProperty(['A list of sizes can fail'], 'Azure cannot be made to fail');
  expect([code, tags, left()]).toEqual([0, { purpose: 'capstan-smoke-test' }, []]);
  expect(writes().filter(({ path }) => !/\/resourcegroups\/capstan-smoke-\w+-rules(\/|$)/i.test(path))).toEqual([]);
  expect(simulator.resource(bystander)).toBeTruthy();
});

test('a different answer fails the run and shows both, a quota is no answer, and throttling is waited out', async () => {
  const { start, simulator, left } = await scene();
  simulator.addFault({ method: 'PUT', path: 'ScaleSets/storage$', skip: 1, status: 400, code: 'AnotherRefusal' });
  simulator.addFault({ method: 'PUT', path: 'managedClusters/main$', status: 400, code: 'QuotaExceeded' });
  simulator.addFault({
    method: 'PUT',
    path: 'routeTables/',
    status: 429,
    code: 'TooManyRequests',
    retryAfter: 1,
    times: 1,
  });
  const { code, output } = await start({ SMOKE_ONLY: 'rules' }).ended;

  expect(answersIn(output, 'DISAGREE')).toEqual({
    "A scale set cannot change its OS disk's storage type":
      'Azure: 400 AnotherRefusal; the simulator: 409 PropertyChangeNotAllowed',
  });
  expect(Object.values(answersIn(output, 'no answer'))).toEqual(
    Array(3).fill(expect.stringContaining('QuotaExceeded')),
  );
  expect([code, output.includes('Passed'), left()]).toEqual([1, false, []]);
});

test('interrupted while a probe waits for its AKS cluster, it deletes what the probes made', async () => {
  const { start, simulator, left, find } = await scene();
  simulator.addFault({ kind: 'operation-held', method: 'PUT', path: 'managedClusters/main$' });
  const { child, ended } = start({ SMOKE_ONLY: 'rules' });
  await expect.poll(() => find('managedClusters') ?? child.exitCode, slowly).not.toBeNull();
  child.kill('SIGINT');
  expect(await ended).toEqual({
    code: 1,
    output: expect.stringMatching(/stopped by SIGINT.*Nothing is left in Azure/s),
  });
  expect(left()).toEqual([]);
});

test('a write to the finished cluster fails it, and it names a group that it may not delete', async () => {
  const { start, simulator, find, credentials } = await scene();
  simulator.addFault({ method: 'DELETE', status: 403, code: 'AuthorizationFailed' });
  const run = start();
  // An earlier change could be repaired by the first manager, which would leave the second nothing to write.
  await new Promise<void>((resolve) => {
    for (const stream of [run.child.stdout, run.child.stderr])
      stream.on('data', () => run.output().includes('Restarting the manager') && resolve());
    run.child.on('exit', () => resolve());
  });
  const balancer = structuredClone(find('loadBalancers'));
  balancer.properties.loadBalancingRules[0].properties.idleTimeoutInMinutes = 9;
  simulator.seed(balancer);
  const { code, output } = await run.ended;

  expect(output).toContain('the manager wrote to a cluster that had not changed');
  expect(output).toContain(`az group delete --subscription ${credentials.AZURE_SUBSCRIPTION_ID} --name capstan-smoke-`);
  expect(output).not.toContain('Nothing is left');
  expect(code).toBe(1);
});

test('interrupted twice during the creation, it cleans up through errors, and leaves no secret on disk', async () => {
  const { start, simulator, left, find, folder, credentials } = await scene();
  simulator.addFault({ kind: 'operation-held', method: 'PUT', path: '/virtualMachines/' });
  simulator.addFault({ method: 'DELETE', status: 500, code: 'InternalServerError', times: 1 });
  const { child, ended, output } = start();
  await expect.poll(() => find('virtualMachines') ?? child.exitCode, slowly).not.toBeNull();
  expect(child.exitCode).toBeNull();

  const { AZURE_CLIENT_SECRET: secret } = credentials;
  const files = globSync('**', { cwd: folder }).map((file) => join(folder, file));
  expect(files).toContainEqual(expect.stringContaining('etcd-data'));
  const holdsSecret = (file: string) =>
    statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).includes(secret);
  expect(files.filter(holdsSecret)).toEqual([]);

  child.kill('SIGINT');
  await expect.poll(output, slowly).toContain('InternalServerError');
  child.kill('SIGTERM');

  expect(await ended).toEqual({
    code: 1,
    output: expect.stringMatching(/stopped by SIGINT.*Nothing is left in Azure/s),
  });
  expect(left()).toEqual([]);
});

test.each([
  [{ AZURE_CLIENT_SECRET: undefined }, 'one of AZURE_CLIENT_SECRET'],
  [{ AZURE_SUBSCRIPTION_ID: '', AZURE_TENANT_ID: undefined }, 'Set:\n  AZURE_SUBSCRIPTION_ID\n  AZURE_TENANT_ID\n'],
  [{ SMOKE_ONLY: 'all' }, 'SMOKE_ONLY must be cluster or rules'],
  [{ AZURE_SUBSCRIPTION_ID: 'Pay-As-You-Go' }, "must be the subscription's GUID"],
])('with incomplete settings (%#) it refuses, and calls nobody', async (changes, message) => {
  const { start, simulator } = await scene();
  expect(await start(changes).ended).toEqual({ code: 1, output: expect.stringContaining(message) });
  expect([...simulator.signIns(), ...simulator.requests()]).toEqual([]);
});

test('it creates nothing when it cannot tell that its group is new', async () => {
  const { start, simulator, writes } = await scene();
  simulator.addFault({ method: 'GET', status: 403, code: 'AuthorizationFailed' });
  expect(await start().ended).toEqual({ code: 1, output: expect.stringContaining('AuthorizationFailed') });
  expect(writes()).toEqual([]);
});
