import type { AzureMachineSpec, VMExtension } from '../../../api/index.ts';
import { API_VERSIONS, childId, type JsonObject, type Wanted } from '../../../azure/index.ts';
import type { Size } from '../../sizes/size.ts';
import type { ServiceType } from '../../status/services.ts';
import { vmIdOf, type MachineFacts } from '../facts.ts';
import { isWindows } from '../names.ts';
import { virtualMachineType } from './virtual-machine.ts';

const SENTINEL = '/run/cluster-api/bootstrap-success.complete';
const LINUX_CHECK = `for try in $(seq 60); do [ -f ${SENTINEL} ] && exit 0; sleep 5; done; echo 'Kubernetes did not bootstrap within 5 minutes' >&2; exit 1`;
const WINDOWS_CHECK = `powershell.exe -Command "foreach ($try in 1..60) { if (Test-Path '${SENTINEL}') { exit 0 }; Start-Sleep -Seconds 5 }; exit -2"`;

export const extensionType: ServiceType = {
  name: `${virtualMachineType.name}/extensions`,
  apiVersion: API_VERSIONS.compute,
  service: { name: 'vmextensions', condition: 'BootstrapSucceeded' },
  tagged: false,
  parent: virtualMachineType,
  maxAgeMs: 3_600_000,
  rules: { 'properties/publisher': 'immutable', 'properties/protectedSettings': 'writeOnly' },
  atomic: ['properties/protectedSettings'],
  caseSensitive: ['properties/settings'],
};

/** The extension that fails unless the node bootstraps. It is published in the public cloud alone, and is off by default. */
export function bootstrapExtension(
  spec: Pick<AzureMachineSpec, 'osDisk' | 'disableVMBootstrapExtension'>,
  { cloudName, size }: { cloudName: string; size: Size | undefined },
): VMExtension | undefined {
  if (spec.disableVMBootstrapExtension !== false || cloudName !== 'AzurePublicCloud') return undefined;
  const publisher = 'Microsoft.Azure.ContainerUpstream';
  if (isWindows(spec.osDisk)) {
    return {
      name: 'CAPZ.Windows.Bootstrapping',
      publisher,
      version: '1.0',
      protectedSettings: { commandToExecute: WINDOWS_CHECK },
    };
  }
  const version = size?.capabilities.CpuArchitectureType === 'Arm64' ? '1.1' : '1.0';
  return { name: 'CAPZ.Linux.Bootstrapping', publisher, version, protectedSettings: { commandToExecute: LINUX_CHECK } };
}

export function extensionProperties({
  name,
  publisher,
  version,
  settings,
  protectedSettings,
}: VMExtension): JsonObject {
  return { publisher, type: name, typeHandlerVersion: version, settings, protectedSettings };
}

/** The bootstrap extension runs once, so nothing about it is ever written again. */
const bootstrapType: ServiceType = { ...extensionType, rules: { properties: 'createOnly' } };

export function extensions(facts: MachineFacts): Wanted[] {
  const { azureMachine, layout, cloudName, size } = facts;
  const { spec } = azureMachine;
  if (spec.disableExtensionOperations) return [];
  const bootstrap = bootstrapExtension(spec, { cloudName, size });
  return [...(spec.vmExtensions ?? []), ...(bootstrap ? [bootstrap] : [])].map((extension) => ({
    type: extension === bootstrap ? bootstrapType : extensionType,
    id: childId(vmIdOf(facts), 'extensions', extension.name),
    dependsOn: [vmIdOf(facts)],
    keep: true,
    retryFailed: false,
    body: {
      location: layout.spec.location,
      properties: { ...extensionProperties(extension), protectedSettings: extension.protectedSettings ?? {} },
    },
  }));
}
