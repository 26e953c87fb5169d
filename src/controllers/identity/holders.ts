// AzureClusters and AzureManagedControlPlanes: the two kinds that name an identity.
import { AzureCluster, AzureManagedControlPlane } from '../../api/index.ts';
import type { Client, Kind, Store } from '../../runtime/index.ts';
import type { Provider } from '../provider.ts';
import type { AccountHolder } from './accounts.ts';

/** Those of every manager. They are not watched while AKS is turned off, when their CRD may be missing. */
export function allControlPlanes({ manager, settings }: Provider): Store<AzureManagedControlPlane> | undefined {
  const { MachinePool, AKS } = settings.gates;
  return MachinePool && AKS ? manager.cache.store(AzureManagedControlPlane, { unscoped: true }) : undefined;
}

export function holderStores(provider: Provider): Store<AccountHolder>[] {
  return [provider.stores.allAzureClusters, allControlPlanes(provider)].filter((store) => store !== undefined);
}

/** Every holder, as the API server has it now, whatever this manager's share and gates. */
export async function listHolders(client: Client): Promise<AccountHolder[]> {
  const kinds: Kind<AccountHolder>[] = [AzureCluster];
  if (await client.serves(AzureManagedControlPlane)) kinds.push(AzureManagedControlPlane);
  return (await Promise.all(kinds.map((kind) => client.list(kind)))).flat();
}
