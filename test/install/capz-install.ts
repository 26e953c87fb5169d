// The shape of what CAPZ installs: its names, and every field that could clash with ours or outlive an apply.
import { openCrd } from '../support/shipped.ts';

export type Release = 'v1.4.5' | 'v1.26.0';

const GROUP = 'infrastructure.cluster.x-k8s.io';
const RBAC = 'rbac.authorization.k8s.io';
const namespace = 'capz-system';
const provider = { 'cluster.x-k8s.io/provider': 'infrastructure-azure' };
const selector = { ...provider, 'control-plane': 'capz-controller-manager' };
const injected = { 'cert-manager.io/inject-ca-from': `${namespace}/capz-serving-cert` };
const CREDENTIALS = 'capz-manager-bootstrap-credentials';

const azure = (kinds: string) => kinds.split(' ').map((kind) => `Azure${kind}`);
const CONVERTED = azure(
  'Cluster ClusterIdentity Machine MachineTemplate MachinePool MachinePoolMachine ManagedCluster ManagedControlPlane ManagedMachinePool',
);
const MANAGED_TEMPLATES = azure('ManagedClusterTemplate ManagedControlPlaneTemplate ManagedMachinePoolTemplate');
const ASO_MANAGED = azure('ASOManagedCluster ASOManagedControlPlane ASOManagedMachinePool');
const DEFAULTED = azure(
  'Cluster ClusterTemplate Machine MachineTemplate MachinePool ManagedControlPlane ManagedMachinePool',
);

function object(apiVersion: string, kind: string, metadata: object, rest: object = {}): any {
  return { apiVersion, kind, metadata: { labels: provider, ...metadata }, ...rest };
}

function clientConfig(path: string) {
  return { service: { namespace, name: 'capz-webhook-service', path } };
}

/** The last one is of another operator that CAPZ brings along. */
export function capzCrds(release: Release): any[] {
  const own = (kind: string) => openCrd(GROUP, kind, ['v1beta1']);
  if (release === 'v1.26.0') {
    const unserved = ASO_MANAGED.flatMap((kind) => [kind, `${kind}Template`]);
    const kinds = [...CONVERTED, 'AzureClusterTemplate', ...MANAGED_TEMPLATES, ...unserved];
    return [...kinds.map(own), openCrd('resources.azure.com', 'ResourceGroup')];
  }
  const converted = CONVERTED.map((kind) => {
    const oldest = kind === 'AzureMachinePoolMachine' ? [] : ['v1alpha3'];
    const crd = openCrd(GROUP, kind, [...oldest, 'v1alpha4', 'v1beta1']);
    const webhook = { conversionReviewVersions: ['v1', 'v1beta1'], clientConfig: clientConfig('/convert') };
    crd.spec.conversion = { strategy: 'Webhook', webhook };
    return crd;
  });
  const podIdentity = openCrd('aadpodidentity.k8s.io', 'AzureIdentity');
  podIdentity.metadata.annotations = { 'api-approved.kubernetes.io': 'unapproved' };
  return [...converted, own('AzureClusterTemplate'), podIdentity];
}

/** All but the CRDs. */
export function capzComponents(release: Release): any[] {
  const name = 'capz-webhook-service';
  return [
    object('v1', 'Namespace', { name: namespace }),
    object('v1', 'Secret', { namespace, name: CREDENTIALS }),
    ...access(release),
    deployment(release),
    object(
      'v1',
      'Service',
      { namespace, name },
      { spec: { selector, ports: [{ port: 443, targetPort: 'webhook-server' }] } },
    ),
    object('cert-manager.io/v1', 'Issuer', { namespace, name: 'capz-selfsigned-issuer' }, { spec: { selfSigned: {} } }),
    object(
      'cert-manager.io/v1',
      'Certificate',
      { namespace, name: 'capz-serving-cert' },
      {
        spec: {
          secretName: `${name}-cert`,
          dnsNames: [`${name}.${namespace}.svc`, `${name}.${namespace}.svc.cluster.local`],
          issuerRef: { kind: 'Issuer', name: 'capz-selfsigned-issuer' },
        },
      },
    ),
    ...webhookConfigurations(release),
  ];
}

/** CAPZ may delete clusters' objects, which Capstan may not. */
function access(release: Release): any[] {
  const rbac = (kind: string, metadata: object, rest: object) => object(`${RBAC}/v1`, kind, metadata, rest);
  const granting = (kind: string, name: string) => ({
    roleRef: { apiGroup: RBAC, kind, name },
    subjects: [{ kind: 'ServiceAccount', namespace, name: 'capz-manager' }],
  });
  const rules = [{ apiGroups: [GROUP], resources: ['azureclusters'], verbs: ['get', 'delete'] }];
  const part = { 'cluster.x-k8s.io/aggregate-to-capz-manager': 'true' };
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: part }] };
  const leases = [{ apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'create', 'update'] }];
  return [
    object('v1', 'ServiceAccount', { namespace, name: 'capz-manager' }),
    ...(release === 'v1.4.5'
      ? [rbac('ClusterRole', { name: 'capz-manager-role' }, { rules })]
      : [
          rbac('ClusterRole', { name: 'capz-manager-role' }, { aggregationRule }),
          rbac('ClusterRole', { name: 'capz-base-manager-role', labels: part }, { rules }),
        ]),
    rbac('ClusterRoleBinding', { name: 'capz-manager-rolebinding' }, granting('ClusterRole', 'capz-manager-role')),
    rbac('Role', { namespace, name: 'capz-leader-election-role' }, { rules: leases }),
    rbac(
      'RoleBinding',
      { namespace, name: 'capz-leader-election-rolebinding' },
      granting('Role', 'capz-leader-election-role'),
    ),
  ];
}

function deployment(release: Release) {
  const isOld = release === 'v1.4.5';
  const fields = { NODE_NAME: 'spec.nodeName', POD_NAME: 'metadata.name', POD_NAMESPACE: 'metadata.namespace' };
  const keys = isOld ? ['subscription-id', 'tenant-id', 'client-id', 'client-secret'] : [];
  const probe = (path: string) => ({ httpGet: { path, port: 'healthz' }, initialDelaySeconds: 10 });
  const ports = { 'webhook-server': 9443, healthz: 9440, ...(!isOld && { metrics: 8443 }) };
  const token = { path: 'azure-identity-token', audience: 'api://AzureADTokenExchange', expirationSeconds: 3600 };
  const volumes = Object.entries({
    '/tmp/k8s-webhook-server/serving-certs': { name: 'cert', secret: { secretName: 'capz-webhook-service-cert' } },
    ...(!isOld && {
      '/var/run/secrets/azure/tokens': { name: token.path, projected: { sources: [{ serviceAccountToken: token }] } },
    }),
  });
  const manager = {
    name: 'manager',
    image: `cluster-api-azure-controller:${release}`,
    imagePullPolicy: 'Always',
    args: ['--leader-elect', '--v=0', isOld ? '--metrics-bind-addr=localhost:8080' : '--diagnostics-address=:8443'],
    env: [
      ...keys.map((key) => ({
        name: `AZURE_${key.toUpperCase().replace('-', '_')}`,
        valueFrom: { secretKeyRef: { name: CREDENTIALS, key } },
      })),
      ...Object.entries(fields).map(([name, fieldPath]) => ({ name, valueFrom: { fieldRef: { fieldPath } } })),
    ],
    ports: Object.entries(ports).map(([name, containerPort]) => ({ name, containerPort })),
    readinessProbe: probe('/readyz'),
    livenessProbe: probe('/healthz'),
    volumeMounts: volumes.map(([mountPath, { name }]) => ({ name, mountPath, readOnly: true })),
  };
  const identity = isOld
    ? { aadpodidbinding: 'capz-controller-aadpodidentity-selector' }
    : { 'azure.workload.identity/use': 'true' };
  const template = {
    metadata: { labels: { ...selector, ...identity } },
    spec: {
      serviceAccountName: 'capz-manager',
      terminationGracePeriodSeconds: 10,
      containers: [manager],
      volumes: volumes.map(([, volume]) => volume),
    },
  };
  const spec = { replicas: 1, selector: { matchLabels: selector }, template };
  return object('apps/v1', 'Deployment', { namespace, name: 'capz-controller-manager' }, { spec });
}

function webhookConfigurations(release: Release): any[] {
  const webhook = (prefix: string, verb: string, kind: string) => {
    const [singular, { plural }] = [kind.toLowerCase(), openCrd(GROUP, kind).spec.names];
    const usual = `${prefix}.${kind.startsWith('AzureManaged') ? plural : singular}.${GROUP}`;
    const operations = ASO_MANAGED.includes(kind) ? ['CREATE'] : ['CREATE', 'UPDATE'];
    return {
      name: kind === 'AzureMachinePoolMachine' ? 'azuremachinepoolmachine.kb.io' : usual,
      admissionReviewVersions: ['v1', 'v1beta1'],
      sideEffects: 'None',
      clientConfig: clientConfig(`/${verb}-${GROUP.replaceAll('.', '-')}-v1beta1-${singular}`),
      rules: [{ apiGroups: [GROUP], apiVersions: ['v1beta1'], resources: [plural], operations }],
    };
  };
  const isOld = release === 'v1.4.5';
  const defaulted = [...DEFAULTED, ...(isOld ? [] : MANAGED_TEMPLATES.slice(1))];
  const validated = [
    ...DEFAULTED,
    ...azure('MachinePoolMachine ManagedCluster'),
    ...(isOld ? [] : ['AzureClusterIdentity', ...MANAGED_TEMPLATES, ...ASO_MANAGED]),
  ];
  return Object.entries({
    Mutating: defaulted.map((kind) => webhook('default', 'mutate', kind)),
    Validating: validated.map((kind) => webhook('validation', 'validate', kind)),
  }).map(([type, webhooks]) => {
    const metadata = { name: `capz-${type.toLowerCase()}-webhook-configuration`, annotations: injected };
    return object('admissionregistration.k8s.io/v1', `${type}WebhookConfiguration`, metadata, { webhooks });
  });
}
