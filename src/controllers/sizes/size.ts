import { objectsAt, textAt, textsAt, type JsonObject } from '../../azure/index.ts';

/** What one location offers of a VM size, or of an availability set's SKU. */
export interface Size {
  readonly name: string;
  readonly capabilities: Readonly<Record<string, string>>;
  /** The zones in which this subscription may use it. */
  readonly zones: readonly string[];
  /** Zones with Ultra disks; an empty list means the whole location, and `undefined` nowhere. */
  readonly ultraDiskZones: readonly string[] | undefined;
  /** This subscription may not use it anywhere in the location. */
  readonly isRestricted: boolean;
}

/** The sizes of one location, by name in lower case. */
export interface LocationSizes {
  readonly virtualMachines: ReadonlyMap<string, Size>;
  /** The most fault domains that an availability set can have. */
  readonly faultDomainCount: number | undefined;
  /** Where any VM size is on offer, sorted. */
  readonly zones: readonly string[];
}

function capabilitiesOf(holder: JsonObject): Record<string, string> {
  return Object.fromEntries(
    objectsAt(holder, 'capabilities').map((item) => [textAt(item, 'name') ?? '', textAt(item, 'value') ?? '']),
  );
}

function isTrue(value: string | undefined): boolean {
  return value?.toLowerCase() === 'true';
}

export function hasCapability(size: Size, name: string): boolean {
  return isTrue(size.capabilities[name]);
}

function sizeOf(sku: JsonObject, location: string): Size {
  const here = objectsAt(sku, 'locationInfo').find((info) => textAt(info, 'location')?.toLowerCase() === location);
  const restrictions = objectsAt(sku, 'restrictions');
  const isRestricted = restrictions.some((restriction) => textAt(restriction, 'type') === 'Location');
  const restrictedZones = restrictions.flatMap((restriction) => textsAt(restriction, 'restrictionInfo', 'zones'));
  const capabilities = capabilitiesOf(sku);
  const ultra = objectsAt(here, 'zoneDetails').filter((details) => isTrue(capabilitiesOf(details).UltraSSDAvailable));
  // Azure has spelt this key both ways.
  const ultraZones = ultra.flatMap((details) => [...textsAt(details, 'name'), ...textsAt(details, 'Name')]);
  return {
    name: textAt(sku, 'name') ?? '',
    capabilities,
    zones: isRestricted
      ? []
      : textsAt(here, 'zones')
          .filter((zone) => !restrictedZones.includes(zone))
          .toSorted(),
    ultraDiskZones: ultra.length > 0 || isTrue(capabilities.UltraSSDAvailable) ? ultraZones : undefined,
    isRestricted,
  };
}

/** Reduces Azure's list of SKUs, which is megabytes long, to what the blueprints ask. */
export function locationSizesOf(skus: readonly JsonObject[], location: string): LocationSizes {
  const ofType = (type: string): Size[] =>
    skus.filter((sku) => textAt(sku, 'resourceType')?.toLowerCase() === type).map((sku) => sizeOf(sku, location));
  const sizes = ofType('virtualmachines');
  const aligned = ofType('availabilitysets').find(({ name }) => name === 'Aligned');
  return {
    virtualMachines: new Map(sizes.map((size) => [size.name.toLowerCase(), size])),
    faultDomainCount: Number(aligned?.capabilities.MaximumPlatformFaultDomainCount) || undefined,
    zones: [...new Set(sizes.flatMap(({ zones }) => zones))].toSorted(),
  };
}
