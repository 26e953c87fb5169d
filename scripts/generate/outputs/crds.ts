import { stringify } from 'yaml';
import { olderVersionsOf } from '../../../src/api/conversion/index.ts';
import { providerKinds } from '../../../src/api/index.ts';
import { crdOf, type CustomKind, type CustomResourceDefinition } from '../../../src/runtime/index.ts';
import type { GeneratedFiles } from '../main.ts';

const header = '# Generated from src/api by make generate. Do not edit.\n';

function yaml(document: unknown): string {
  // kubectl reads YAML 1.1, in which more bare words are booleans and numbers.
  return header + stringify(document, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}

/** A kind's CustomResourceDefinition as it is installed: with its old versions, if it has any. */
export function shippedCrd(kind: CustomKind): CustomResourceDefinition {
  const olderVersions = olderVersionsOf(kind);
  if (olderVersions.length === 0) return crdOf(kind);
  return crdOf(kind, {
    olderVersions,
    conversionWebhook: { service: { namespace: 'capz-system', name: 'capz-webhook-service', path: '/convert' } },
    annotations: { 'cert-manager.io/inject-ca-from': 'capz-system/capz-serving-cert' },
  });
}

export function generate(): GeneratedFiles {
  const bases = providerKinds.map((kind) => ({
    path: `bases/${kind.group}_${kind.plural}.yaml`,
    crd: shippedCrd(kind),
  }));
  return {
    ...Object.fromEntries(bases.map(({ path, crd }) => [`config/crd/${path}`, yaml(crd)])),
    'config/crd/kustomization.yaml': yaml({
      apiVersion: 'kustomize.config.k8s.io/v1beta1',
      kind: 'Kustomization',
      resources: bases.map(({ path }) => path),
    }),
  };
}
