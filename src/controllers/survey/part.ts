// Runs the engine, as far as its plan, on the blueprint of one object.
import { DELETION_POLICY_ANNOTATION, type AzureMachine, type ProviderGates } from '../../api/index.ts';
import {
  AppliedRecord,
  ArmError,
  InvalidNameError,
  observe,
  sameId,
  type Blueprint,
  type Engine,
  type PlanOptions,
  type ResourceReport,
} from '../../azure/index.ts';
import { OutcomeError, type Client, type KubeObject } from '../../runtime/index.ts';
import { planOptionsOf, type Lookups } from '../lifecycle/engine-pass.ts';
import { explain } from '../status/problems.ts';
import type { Access, Reader } from './access.ts';
import type { Family } from './family.ts';
import type { Inventory } from './inventory.ts';

export interface SurveyOptions {
  readonly inventory: Inventory;
  /** The live objects, where `inventory` has a manifest laid over them. */
  readonly stored?: Inventory | undefined;
  readonly access: Access;
  readonly gates: ProviderGates;
  /** Reads bootstrap data. Absent offline. */
  readonly client?: Client | undefined;
  /** Defaults and validates a machine that Cluster API would create. Without it, no machine is foreseen. */
  readonly admit?: ((azureMachine: AzureMachine) => Promise<AzureMachine>) | undefined;
  readonly onProgress?: ((object: KubeObject) => void) | undefined;
}

/** One cluster's survey, under way. */
export interface Scene extends SurveyOptions {
  readonly family: Family;
  readonly reader: Reader;
  readonly engine: Engine;
}

export interface NodeChange {
  readonly action: 'add' | 'replace' | 'remove';
  /** The control plane, deployment or pool, as `Kind namespace/name`. */
  readonly group: string;
  readonly count: number;
  /** Empty where they are not known in advance. */
  readonly names: readonly string[];
  readonly reason: string;
}

/** What one object wants in Azure, and how Azure stands to that. */
export interface Part {
  readonly object: KubeObject;
  /** The control plane, deployment or pool that it belongs to. */
  readonly parent?: KubeObject | undefined;
  /** Cluster API has yet to make the object, and will choose its real name. */
  readonly isPlaceholder?: boolean;
  readonly blueprint?: Blueprint;
  readonly resources: readonly ResourceReport[];
  /** Resources beyond the blueprint that go with the object. */
  readonly alsoHolds?: readonly string[];
  readonly nodes?: readonly NodeChange[];
  /** Why there is no plan. */
  readonly problem?: string;
}

export interface Draft extends Pick<Part, 'alsoHolds' | 'nodes'> {
  readonly blueprint: Blueprint;
}

/** Stands for bootstrap data that a plan has no need to read. */
export const UNREAD_BOOTSTRAP_DATA = 'IwoK';

/** The text of an error that would end the manager's pass too. Any other is thrown on. */
export function causeOf(error: unknown, identity = 'the identity'): string {
  if (error instanceof ArmError) return explain(error, identity);
  if (error instanceof OutcomeError || error instanceof InvalidNameError) return error.message;
  throw error;
}

export function lookupsFor({ reader, family }: Scene, object: KubeObject): Lookups {
  const { subject, record } = planOptionsOf(object, family.cluster);
  return {
    account: reader,
    call: {},
    record: new AppliedRecord(subject, record),
    look: (type, id, options) => observe(reader.arm, { type, id }, { ...options }),
  };
}

/** The engine plans no teardown, so one is put to it as a spec from which every resource has left. */
function asRemoval(blueprint: Blueprint, options: PlanOptions): [Blueprint, PlanOptions] {
  const { resources, removableTypes = [] } = blueprint;
  const record = new AppliedRecord(options.subject, options.record);
  for (const entry of record.entries()) record.set({ ...entry, unwanted: true });
  for (const resource of resources) {
    const created = record.get(resource.id)?.created || ('implied' in resource && resource.implied === 'attached');
    record.set({ id: resource.id, created, unwanted: true });
  }
  const emptied: Blueprint = {
    ...blueprint,
    resources: [],
    removableTypes: [...new Set([...removableTypes, ...resources.map(({ type }) => type)])],
    leftover(id, type) {
      const wanted = resources.find((resource) => sameId(resource.id, id));
      if (wanted) return { proof: wanted.proof, keep: wanted.keep, owner: wanted.owner };
      return removableTypes.includes(type) ? blueprint.leftover?.(id, type) : undefined;
    },
  };
  return [emptied, { ...options, record: record.toString() }];
}

export function isGoing({ family }: Scene, object: KubeObject): boolean {
  return [object, family.cluster].some(({ metadata }) => metadata.deletionTimestamp !== undefined);
}

/** `draft` may end as a pass does; that becomes the part's problem, and the other parts go on. */
export async function planPart(
  scene: Scene,
  { object, isRemoved = isGoing(scene, object) }: { object: KubeObject; isRemoved?: boolean },
  draft: (lookups: Lookups) => Promise<Draft>,
): Promise<Part> {
  const { engine, reader, access, family } = scene;
  const { annotations, deletionTimestamp } = family.cluster.metadata;
  const policy = annotations?.[DELETION_POLICY_ANNOTATION] ?? 'delete';
  const isWholeCluster = object === family.azureCluster || object === family.controlPlane;
  scene.onProgress?.(object);
  try {
    const drafted = await draft(lookupsFor(scene, object));
    if (isRemoved && policy !== 'delete' && (deletionTimestamp || isWholeCluster))
      return { ...drafted, object, resources: [] };
    const options = { ...planOptionsOf(object, family.cluster), arm: access.isOffline ? undefined : reader.arm };
    const [blueprint, given] = isRemoved ? asRemoval(drafted.blueprint, options) : [drafted.blueprint, options];
    return { ...drafted, object, resources: (await engine.plan(blueprint, given)).resources };
  } catch (error) {
    return { object, resources: [], problem: causeOf(error, reader.identity) };
  }
}
