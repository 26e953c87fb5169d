// Settles what the spec leaves open about a pool's model, and how that stands to the model in Azure.
import {
  RECONCILE_AT_ANNOTATION,
  type AzureMachinePool,
  type AzureMachinePoolSpec,
  type Image,
  type MachinePool,
} from '../../api/index.ts';
import {
  fingerprint,
  isJsonObject,
  nameOf,
  objectsAt,
  tagOf,
  textAt,
  valueAt,
  type ArmResource,
  type Json,
  type JsonObject,
} from '../../azure/index.ts';
import { defaultImage, wireImage, type DefaultImageChoice } from '../machine/image.ts';
import { isWindows } from '../machine/names.ts';
import { spotOf } from '../machine/profiles.ts';
import { interfacesOf } from '../machine/resources/network-interface.ts';
import { memoOf, type Memo } from './memo.ts';
import { REVISION_TAG } from './names.ts';
import { revisionOf } from './revision.ts';
import type { PoolSite } from './site.ts';

export interface Model {
  readonly image: Image;
  readonly subnetNames: readonly string[];
  readonly spot: JsonObject | undefined;
  readonly revision: string;
  /** That of the scale set's model, if there is one. */
  readonly liveRevision: string | undefined;
  /** To be stored before the scale set is written. */
  readonly memo: Memo;
}

export interface ModelSources {
  readonly pool: AzureMachinePool;
  readonly spec: AzureMachinePoolSpec;
  readonly machinePool: MachinePool;
  readonly site: PoolSite;
  /** The scale set, if it exists and is ours. */
  readonly live: ArmResource | undefined;
}

export function profileOf(scaleSet: JsonObject | undefined): Json | undefined {
  return valueAt(scaleSet, 'properties', 'virtualMachineProfile');
}

export function liveInterfacesOf(scaleSet: JsonObject | undefined): JsonObject[] {
  return objectsAt(profileOf(scaleSet), 'networkProfile', 'networkInterfaceConfigurations');
}

/** Equal for two references to one image, whatever Azure has added to them. */
export function imageKeyOf(reference: Json | undefined): string {
  const keys = ['id', 'communityGalleryImageId', 'sharedGalleryImageId', 'publisher', 'offer', 'sku', 'version'];
  return keys.map((key) => textAt(reference, key)?.toLowerCase() ?? '').join(' ');
}

function liveImageOf(live: ArmResource): Image | undefined {
  const reference = valueAt(profileOf(live), 'storageProfile', 'imageReference');
  const [id, publisher, offer, sku, version] = ['id', 'publisher', 'offer', 'sku', 'version'].map((key) =>
    textAt(reference, key),
  );
  if (id) return { id };
  if (publisher && offer && sku && version)
    return { marketplace: { publisher, offer, sku, version, thirdPartyImage: isJsonObject(live.plan) } };
  const [, , gallery, , name, , release] = textAt(reference, 'communityGalleryImageId')?.split('/') ?? [];
  return gallery && name && release ? { computeGallery: { gallery, name, version: release } } : undefined;
}

/** Earlier releases had other defaults, so the model's image stands unless it is plainly for another version. */
function inheritedImage(live: ArmResource, { version = '' }: DefaultImageChoice): Image | undefined {
  const image = liveImageOf(live);
  const release = image?.computeGallery?.version;
  return release === undefined || release === version.replace(/^v/, '') ? image : undefined;
}

/** A pool stays in the subnet that it got, however many the cluster has by now. */
function subnetNamesOf({ spec, site, live }: ModelSources): string[] {
  const interfaces = interfacesOf(spec.template);
  const [liveAddress] = objectsAt(liveInterfacesOf(live)[0], 'properties', 'ipConfigurations');
  const liveId = textAt(liveAddress, 'properties', 'subnet', 'id');
  const first = interfaces[0]?.subnetName || (liveId ? nameOf(liveId) : site.defaultSubnetName());
  return interfaces.map(({ subnetName }) => subnetName || first);
}

/** Azure cannot change a scale set's priority, so such a change is only reported and the price stays as it is. */
function spotPartOf({ spec, live }: ModelSources): JsonObject | undefined {
  const spot = spotOf(spec.template);
  const isSpot = textAt(profileOf(live), 'priority')?.toLowerCase() === 'spot';
  if (!live || isSpot === (spot !== undefined)) return spot;
  return { priority: spot ? 'Spot' : 'Regular', billingProfile: valueAt(profileOf(live), 'billingProfile') };
}

export function modelOf(sources: ModelSources): Model {
  const { pool, spec, machinePool, live } = sources;
  const { template } = spec;
  const { annotations } = pool.metadata;
  const version = machinePool.spec?.template?.spec?.version;
  const choice = { version, isWindows: isWindows(template.osDisk), annotations };
  const windowsRelease = choice.isWindows ? annotations?.windowsServerVersion : undefined;
  const subnetNames = subnetNamesOf(sources);
  const spot = spotPartOf(sources);
  const maxPrice = Number(valueAt(spot, 'billingProfile', 'maxPrice'));
  const revision = revisionOf({
    spec,
    version,
    image: template.image ? wireImage(template.image) : { windowsRelease },
    subnetNames,
    maxPrice: maxPrice > 0 ? maxPrice : undefined,
  });

  const tagged = tagOf(live, REVISION_TAG);
  const imageFor = fingerprint([version?.replace(/^v/, '') ?? '', windowsRelease ?? '']);
  const known: Memo = memoOf(pool) ?? {
    inherited: live && !tagged ? revision : undefined,
    metAt: live && (annotations?.[RECONCILE_AT_ANNOTATION] ?? ''),
    imageFor,
    defaultImage: live && (tagged ?? revision) === revision ? inheritedImage(live, choice) : undefined,
  };
  const image =
    template.image ?? (known.imageFor === imageFor ? known.defaultImage : undefined) ?? defaultImage(choice);
  // A scale set that appears without the tag, as from a restore, is taken as it is.
  const inherited = known.inherited ?? (live && !tagged ? revision : undefined);
  return {
    image,
    subnetNames,
    spot,
    revision,
    liveRevision: live && (tagged ?? inherited),
    memo: { ...known, inherited, imageFor, defaultImage: template.image ? undefined : image },
  };
}
