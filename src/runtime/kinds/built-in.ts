import { existingKind, type Kind } from './kind.ts';
import type { KubeObject } from './object.ts';

export interface Secret extends KubeObject {
  type?: string;
  /** Values are base64. */
  data?: Record<string, string>;
  stringData?: Record<string, string>;
}
export const Secret: Kind<Secret> = existingKind({ group: '', version: 'v1', kind: 'Secret' });

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
}
export const ConfigMap: Kind<ConfigMap> = existingKind({ group: '', version: 'v1', kind: 'ConfigMap' });

export type Namespace = KubeObject;
export const Namespace: Kind = existingKind({ group: '', version: 'v1', kind: 'Namespace', namespaced: false });

export interface Node extends KubeObject {
  spec?: { providerID?: string; unschedulable?: boolean };
  status?: {
    conditions?: { type: string; status: string; reason?: string; message?: string }[];
    nodeInfo?: { kubeletVersion?: string };
  };
}
export const Node: Kind<Node> = existingKind({ group: '', version: 'v1', kind: 'Node', namespaced: false });
