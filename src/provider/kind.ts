// What a kind tells the scaffold. The scaffold, in `pass/`, finds the Cluster, honours pause and `clusterctl move`, signs
// in, checks who else claims the resources and whether a deletion was asked for, runs the engine, and sets `Ready`.
import type { Cluster } from '../api/index.ts';
import type { Blueprint, Owner, Report, ResourceReport } from '../azure/index.ts';
import type {
  Change,
  Client,
  ControllerOptions,
  Kind,
  KubeObject,
  ObjectRef,
  Outcome,
  Pass,
  Store,
  Watch,
} from '../runtime/index.ts';
import type { AsoCluster } from './aso-cluster.ts';
import type { ClaimingKind, ClusterClaims } from './claims.ts';
import type { Account } from './identity/accounts.ts';
import type { InfraCluster, InfraObject } from './infra-cluster.ts';
import type { Lookups } from './lookups.ts';
import type { EnginePass, EngineResult } from './pass/engine-pass.ts';
import type { Intent } from './pass/intent.ts';
import type { Provider } from './provider.ts';
import type { ProviderSettings } from './settings.ts';
import type { Sources } from './sources.ts';
import type { Progress } from './status/conditions.ts';
import type { ContractRole } from './status/contract.ts';
import type { ServiceType } from './status/services.ts';
import type { Stores } from './stores.ts';
import type { Teardown } from './teardown/guard.ts';

/** A cluster's place in Azure, whichever kinds describe it. */
export type AnyCluster = InfraCluster | AsoCluster;

export interface Reconciled extends KubeObject {
  status?: Progress & { ready?: boolean };
}

/** One pass over an object whose Cluster exists and is not paused. */
export interface ClusterContext<T extends Reconciled> {
  readonly provider: Provider;
  readonly pass: Pass<T>;
  readonly cluster: Cluster;
  /** Absent while the Cluster has none of a type that the kind runs in. */
  readonly infraObject: InfraObject | undefined;
  /** Present while an object with a finalizer is being deleted. */
  readonly intent: Intent | undefined;
  readonly call: Lookups['call'];
  /** Whether `reconcile-at` has a new value. Kinds with a record ask their `EnginePass` instead. */
  readonly isRefresh: boolean;
  /** Signs in with the cluster's identity, or ends the pass with the reason why that is not possible. */
  readonly signIn: () => Promise<{ account: Account; infraObject: InfraObject }>;
}

export interface Finalizer<Owner extends KubeObject = KubeObject> {
  readonly name: string;
  readonly formerNames?: readonly string[];
  /** The Cluster API objects whose deletion asks for this kind's resources to be destroyed. */
  readonly owners: (stores: Stores) => Store<Owner>;
  /**
   * Capstan creates these objects itself, so one needs no owner to be reconciled, and no event announces its release.
   * `finalize` also runs while the owner lives, and must then destroy nothing.
   */
  readonly isDerived?: boolean;
}

/** How a kind's objects are found, and what brings a pass over one. */
export interface KindOptions<T extends Reconciled> extends Pick<
  ControllerOptions<T>,
  'name' | 'eventSource' | 'filter' | 'includesDeleting'
> {
  readonly kind: Kind<T>;
  /** The number of passes at once, or the flag that sets it. */
  readonly concurrency: number | keyof ProviderSettings['concurrency'];
  /** For a kind that signs in: the types of cluster in which it runs. Their specs and credentials are watched. */
  readonly runsIn?: readonly AnyCluster['type'][];
  /**
   * The condition that shows the outcome. Default: `Ready`. A second controller of a kind names its own, which a pass that
   * ends waiting leaves as it is, or gives `false` to set none.
   */
  readonly condition?: string | false;
  /** The fields of the v1beta2 contract that are derived for it. AzureCluster has none: its conversion adds them. */
  readonly contract?: ContractRole;
  /** A condition of CAPZ's that says the same as `Ready`. */
  readonly headline?: string;
  /** Default: by owner or by label. `undefined` means that the object is not served. */
  readonly clusterNameOf?: (object: T) => string | undefined;
  /** Whether someone else manages the object, its status included. */
  readonly ignores?: (object: T) => boolean;
  /**
   * A resync may skip an object that has not changed. A pass must then depend on nothing but Azure, the object, its owner,
   * its cluster, its credentials, what it watches, and times for which it asks to be requeued. The resyncs of other kinds
   * run, and reuse those answers of Azure that the change feed covers.
   */
  readonly skipsUnchanged?: boolean;
  /** Which changes of the Cluster bring a pass. Default: its spec, annotations, deletion and provisioning. */
  readonly clusterFilter?: (change: Change<Cluster>) => boolean;
  /** `inClusterOf` lists this kind's objects in the same cluster as another object. */
  readonly watches?: (provider: Provider, inClusterOf: (other: KubeObject) => ObjectRef[]) => readonly Watch[];
}

/** A controller of objects that belong to a Cluster. One with a blueprint is an `InfraKind`, which builds on this. */
export interface ClusterKind<T extends Reconciled, Prepared = void> extends KindOptions<T> {
  /** Absent if the kind has nothing to delete in Azure. */
  readonly finalizer?: Finalizer & { readonly finalize: (context: ClusterContext<T>) => Promise<Outcome> };
  /** Runs before the finalizer is added. */
  readonly prepare?: (context: ClusterContext<T>) => Promise<Prepared>;
  readonly reconcile: (context: ClusterContext<T>, prepared: Prepared) => Outcome | Promise<Outcome>;
}

/** What `observe` and `teardown` are given, by the manager and by `capstan plan` alike. Nothing in it writes. */
export interface ReadContext<Infra extends AnyCluster = InfraCluster, OwnerObject = KubeObject> {
  readonly sources: Sources;
  /** Reads the API server now. */
  readonly client: Pick<Client, 'get'>;
  readonly azure: Lookups;
  readonly cluster: Cluster;
  readonly infra: Infra;
  /** The Cluster, Machine or MachinePool that owns the object. An object that is being deleted may have lost it. */
  readonly ownerObject: OwnerObject | undefined;
  readonly claims: ClusterClaims;
  /** Tags the object's resources, and tells them from those of others. */
  readonly owner: Owner;
  /** A plan names each resource that a deletion would take, and needs no bootstrap data for a new VM. */
  readonly isPlan: boolean;
}

/** What the steps that write are given. */
export interface ReconcileContext<
  T extends Reconciled,
  Infra extends AnyCluster = InfraCluster,
  OwnerObject = KubeObject,
> extends ReadContext<Infra, OwnerObject> {
  readonly provider: Provider;
  readonly pass: Pass<T>;
  readonly azure: EnginePass<T>;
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

/** What a plan says of an object, beyond the resources of its blueprint. */
export interface Forecast {
  /** The IDs of other resources that belong to the object, so that they are not called orphans. */
  readonly alsoHolds?: readonly string[] | undefined;
  /** The IDs of its resources that nothing uses. They are called orphans, although they are deleted with the object. */
  readonly idle?: readonly string[] | undefined;
  readonly nodes?: readonly NodeChange[] | undefined;
  /** The fields of the status that the next pass would store, and that other objects depend on. */
  readonly status?: object | undefined;
  /** Why the manager could not finish the blueprint. */
  readonly problem?: string | undefined;
}

/** The engine's report is absent if an obstacle kept the engine from running. */
export type PassResult = Pick<EngineResult, 'outcome'> & Partial<EngineResult>;

/** A kind whose objects have resources in Azure. The steps are listed in the order in which they run. */
export interface InfraKind<T extends Reconciled, Observed, Infra extends AnyCluster, OwnerObject extends KubeObject>
  extends KindOptions<T>, ClaimingKind<T, Infra> {
  readonly kind: Kind<T>;
  readonly runsIn: readonly Infra['type'][];
  readonly finalizer: Finalizer<OwnerObject>;
  /** The ARM types of its blueprint. Each names the condition that shows its resources. */
  readonly resourceTypes: readonly ServiceType[];

  /** Runs before signing in. It ends the pass by throwing an `OutcomeError`. */
  readonly precondition?: (context: ClusterContext<T>) => void;
  /** Reads all that the blueprint is a function of. It runs before the finalizer is added, and never writes. */
  readonly observe: (object: T, context: ReadContext<Infra, OwnerObject>) => Promise<Observed>;
  /** Stores what must be in Kubernetes before Azure is written. An outcome ends the pass. */
  readonly beforeApply?: (
    observed: Observed,
    context: ReconcileContext<T, Infra, OwnerObject>,
  ) => Outcome | undefined | Promise<Outcome | undefined>;
  /** Why nothing may be written to Azure until the user acts. It is pure. */
  readonly obstacle?: (observed: Observed) => Outcome | undefined;
  /** All that the object wants in Azure. It is pure. */
  readonly blueprint: (observed: Observed) => Blueprint;
  /** Names the fields that are set and have no effect, for a condition. Build it with `ignored`. It is pure. */
  readonly ignoredFields?: (observed: Observed, resources: readonly ResourceReport[]) => string[];
  /** Says why its machines cannot reach the internet, for a condition. `undefined` means that it cannot tell yet. */
  readonly outboundProblems?: (observed: Observed, report: Report, azure: Lookups) => Promise<string[] | undefined>;
  /** Publishes what Azure now has, and decides the outcome of the pass. */
  readonly status: (
    observed: Observed,
    result: PassResult,
    context: ReconcileContext<T, Infra, OwnerObject>,
  ) => Promise<Outcome>;
  /** Sees the outcome of the steps from `observe` to `status`, also one that was thrown. */
  readonly report?: (outcome: Outcome, pass: Pass<T>) => void;
  /** For `capstan plan`, which stops before the blueprint is applied. */
  readonly forecast?: (observed: Observed, resources: readonly ResourceReport[]) => Forecast;

  /** Whether an object that is being deleted has nothing to do in Azure. It runs before signing in. */
  readonly needsNoTeardown?: (context: ClusterContext<T>) => Promise<boolean>;
  /** Reads what it takes to delete the object's resources. It never writes. */
  readonly teardown: (object: T, context: ReadContext<Infra, OwnerObject>) => Promise<Teardown>;
  /** Adds steps before and after `tearDown`, which runs the engine on the teardown. Default: only that. */
  readonly finalize?: (
    context: ReconcileContext<T, Infra, OwnerObject>,
    tearDown: () => Promise<PassResult>,
  ) => Promise<Outcome>;
}

/** Returns the definition as it is. It exists so that TypeScript infers the type of each step. */
export function defineInfraKind<
  T extends Reconciled,
  Observed,
  Infra extends AnyCluster,
  OwnerObject extends KubeObject,
>(definition: InfraKind<T, Observed, Infra, OwnerObject>): InfraKind<T, Observed, Infra, OwnerObject> {
  return definition;
}
