// What config/ builds, and what a cluster must serve before it takes that.
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { parseAllDocuments } from 'yaml';
import yargs from 'yargs';
import { managerCommand } from '../../src/cli/commands/manager.ts';
import { readSettings } from '../../src/cli/manager/settings.ts';
import { pathOf } from '../../src/sandbox/control-plane/programs.ts';
import { callJson } from '../../src/sandbox/https.ts';
import { packagePath } from '../../src/sandbox/package-root.ts';
import type { ControlPlaneAccess } from '../../src/sandbox/testing.ts';

export const MANAGER_USER = 'system:serviceaccount:capz-system:capz-manager';

export function built(folder: string): any[] {
  const text = execFileSync(pathOf('kubectl'), ['kustomize', resolve(packagePath(), folder)], { maxBuffer: Infinity });
  return parseAllDocuments(text.toString()).map((document) => document.toJS());
}

export const ofKind = (objects: any[], wanted: string) => objects.filter(({ kind }) => kind === wanted);

/** The one object of a kind that `matches`. */
export function only(objects: any[], kind: string, matches: (object: any) => unknown = () => true) {
  const found = ofKind(objects, kind).filter(matches);
  if (found.length !== 1) throw new Error(`expected one such ${kind}, and found ${found.length}`);
  return found[0];
}

export const listOf = (items: any[]) => ({ apiVersion: 'v1', kind: 'List', items });

export function selects(selector: Record<string, string>, { metadata }: any) {
  return Object.entries(selector).every(([key, value]) => metadata.labels?.[key] === value);
}

/** What the manager makes of a Deployment's arguments. */
export function settingsOf({ spec }: any) {
  const cli = yargs(spec.template.spec.containers[0].args).strict().fail(false);
  return readSettings(cli.command({ ...managerCommand, handler: () => {} }).parseSync());
}

/** A CRD that takes any fields. The last version is the stored one. */
export function openCrd(group: string, kind: string, versions = ['v1']): any {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: versions.map((name) => ({ name, served: true, storage: name === versions.at(-1), schema })),
    },
  };
}

// Neither cert-manager nor the Prometheus Operator runs in these tests, and their schemas are not checked.
export const CERT_MANAGER_CRDS = ['Issuer', 'Certificate'].map((kind) => openCrd('cert-manager.io', kind));
export const OPERATOR_CRDS = ['ServiceMonitor', 'PrometheusRule'].map((kind) => openCrd('monitoring.coreos.com', kind));

/** Asks RBAC about a request such as `delete machines.cluster.x-k8s.io`, `get pods/log` or `get /metrics`. */
export async function isAllowed(
  controlPlane: ControlPlaneAccess,
  user: string,
  request: string,
  namespace = 'default',
) {
  const [verb, target = ''] = request.split(' ');
  const [, resource, group, subresource] = /^([^./]*)\.?([^/]*)\/?(.*)$/.exec(target)!;
  const attributes = resource
    ? { resourceAttributes: { verb, resource, group, subresource, namespace } }
    : { nonResourceAttributes: { verb, path: target } };
  const { body }: any = await callJson(controlPlane, '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
    method: 'POST',
    body: { spec: { user, groups: ['system:authenticated', 'system:serviceaccounts'], ...attributes } },
  });
  return body.status.allowed as boolean;
}

/** Throws unless a namespace that enforces the strictest Pod Security Standard admits the pod. */
export async function admitAsRestricted({ createNamespace, kubectl }: ControlPlaneAccess, { metadata, spec }: any) {
  const namespace = await createNamespace();
  await kubectl(['label', 'namespace', namespace, 'pod-security.kubernetes.io/enforce=restricted']);
  const input = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, namespace, name: 'manager' }, spec };
  return kubectl(['create', '--validate=false', '--dry-run=server', '-f', '-'], { input });
}
