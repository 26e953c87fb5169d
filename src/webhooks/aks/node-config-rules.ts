import type { AzureManagedMachinePoolSpec } from '../../api/index.ts';
import type { Field } from '../rules/field.ts';

export function checkNodeConfig(spec: Field<AzureManagedMachinePoolSpec>): void {
  const kubelet = spec.at('kubeletConfig');
  const { cpuCfsQuotaPeriod, imageGcLowThreshold: low, imageGcHighThreshold: high, failSwapOn } = kubelet.value ?? {};
  if (cpuCfsQuotaPeriod !== undefined) {
    kubelet.at('cpuCfsQuotaPeriod').mustMatch(/ms$/, 'must be in milliseconds, such as 100ms');
  }
  if (low !== undefined && high !== undefined && low > high) {
    kubelet.at('imageGcLowThreshold').invalid('must not be above imageGcHighThreshold', String(high));
  }
  for (const sysctl of kubelet.at('allowedUnsafeSysctls').items()) {
    sysctl.mustMatch(
      /^(kernel\.sem|(kernel\.(shm|msg)|fs\.mqueue\.|net\.).+)$/,
      'must be kernel.sem, or match kernel.shm*, kernel.msg*, fs.mqueue.* or net.*',
    );
  }

  const linux = spec.at('linuxOSConfig');
  if (failSwapOn !== false) linux.at('swapFileSizeMB').mustBeEmpty('needs kubeletConfig.failSwapOn: false');
  const ports = linux.at('sysctls').at('netIpv4IPLocalPortRange');
  if (ports.value !== undefined && !isPortRange(ports.value)) {
    ports.invalid('must be two ports in order, such as "32768 60999": one from 1024 to 60999, one from 32768 to 65000');
  }
}

function isPortRange(text: string): boolean {
  const [, first = 0, last = 0] = /^(\d+) (\d+)$/.exec(text)?.map(Number) ?? [];
  return first >= 1024 && first <= 60_999 && last >= 32_768 && last <= 65_000 && first <= last;
}
