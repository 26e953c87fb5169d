import { stringify } from 'yaml';
import { providerKinds } from '../../../src/api/index.ts';
import { crdOf } from '../../../src/runtime/index.ts';
import type { GeneratedFiles } from '../main.ts';

const header = '# Generated from src/api by make generate. Do not edit.\n';

function yaml(document: unknown): string {
  // kubectl reads YAML 1.1, in which more bare words are booleans and numbers.
  return header + stringify(document, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}

export function generate(): GeneratedFiles {
  const bases = providerKinds.map((kind) => ({ path: `bases/${kind.group}_${kind.plural}.yaml`, crd: crdOf(kind) }));
  return {
    ...Object.fromEntries(bases.map(({ path, crd }) => [`config/crd/${path}`, yaml(crd)])),
    'config/crd/kustomization.yaml': yaml({
      apiVersion: 'kustomize.config.k8s.io/v1beta1',
      kind: 'Kustomization',
      resources: bases.map(({ path }) => path),
    }),
  };
}
