import { z } from 'zod';
import { flag, integer, optional, text, texts } from '../common/fields.ts';

function between(minimum: number, maximum: number, description: string): z.ZodOptional<z.ZodInt> {
  return optional(integer.min(minimum).max(maximum), description);
}

export const kubeletConfig = z.object({
  cpuManagerPolicy: optional(z.enum(['none', 'static']), '`static` gives Guaranteed pods CPUs of their own.'),
  cpuCfsQuota: optional(flag, 'Enforce the CPU limits of containers.'),
  cpuCfsQuotaPeriod: optional(text, 'The period over which limits are enforced, in milliseconds, such as `100ms`.'),
  imageGcHighThreshold: between(0, 100, 'The percentage of disk use at which unused images are removed.'),
  imageGcLowThreshold: between(0, 100, 'The percentage at which that stops. Not above the high threshold.'),
  topologyManagerPolicy: optional(
    z.enum(['none', 'best-effort', 'restricted', 'single-numa-node']),
    "How strictly a pod's resources are kept on one NUMA node.",
  ),
  allowedUnsafeSysctls: optional(
    texts,
    'Sysctls that pods may set, within `kernel.shm*`, `kernel.msg*`, `kernel.sem`, `fs.mqueue.*` and `net.*`.',
  ),
  failSwapOn: optional(flag, 'Refuse to start on a node with swap.'),
  containerLogMaxSizeMB: optional(integer, "The size at which a container's log is rotated."),
  containerLogMaxFiles: optional(integer.min(2), 'How many log files a container keeps.'),
  podMaxPids: optional(integer.min(-1), 'The most processes in a pod; -1 sets no limit.'),
});
export type KubeletConfig = z.input<typeof kubeletConfig>;

const sysctls = z.object({
  fsAioMaxNr: between(65_536, 6_553_500, '`fs.aio-max-nr`: the most asynchronous I/O requests at once.'),
  fsFileMax: between(8192, 12_000_500, '`fs.file-max`: the most open files on the node.'),
  fsInotifyMaxUserWatches: between(
    781_250,
    2_097_152,
    '`fs.inotify.max_user_watches`: the most file watches of one user.',
  ),
  fsNrOpen: between(8192, 20_000_500, '`fs.nr_open`: the most open files of one process.'),
  kernelThreadsMax: between(20, 513_785, '`kernel.threads-max`: the most threads on the node.'),
  netCoreNetdevMaxBacklog: between(
    1000,
    3_240_000,
    '`net.core.netdev_max_backlog`: the most received packets in the queue.',
  ),
  netCoreOptmemMax: between(20_480, 4_194_304, '`net.core.optmem_max`: bytes of option memory for a socket.'),
  netCoreRmemDefault: between(212_992, 134_217_728, '`net.core.rmem_default`: the default receive buffer, in bytes.'),
  netCoreRmemMax: between(212_992, 134_217_728, '`net.core.rmem_max`: the largest receive buffer, in bytes.'),
  netCoreSomaxconn: between(4096, 3_240_000, '`net.core.somaxconn`: the most connections waiting on a listener.'),
  netCoreWmemDefault: between(212_992, 134_217_728, '`net.core.wmem_default`: the default send buffer, in bytes.'),
  netCoreWmemMax: between(212_992, 134_217_728, '`net.core.wmem_max`: the largest send buffer, in bytes.'),
  netIpv4NeighDefaultGcThresh1: between(
    128,
    80_000,
    '`net.ipv4.neigh.default.gc_thresh1`: ARP entries kept without pruning.',
  ),
  netIpv4NeighDefaultGcThresh2: between(
    512,
    90_000,
    '`net.ipv4.neigh.default.gc_thresh2`: the soft limit on ARP entries.',
  ),
  netIpv4NeighDefaultGcThresh3: between(
    1024,
    100_000,
    '`net.ipv4.neigh.default.gc_thresh3`: the hard limit on ARP entries.',
  ),
  netIpv4TCPFinTimeout: between(
    5,
    120,
    '`net.ipv4.tcp_fin_timeout`: seconds that an orphaned connection waits to close.',
  ),
  netIpv4TCPKeepaliveProbes: between(
    1,
    15,
    '`net.ipv4.tcp_keepalive_probes`: unanswered probes that end a connection.',
  ),
  netIpv4TCPKeepaliveTime: between(30, 432_000, '`net.ipv4.tcp_keepalive_time`: idle seconds before the first probe.'),
  netIpv4TCPkeepaliveIntvl: between(1, 75, '`net.ipv4.tcp_keepalive_intvl`: seconds between probes.'),
  netIpv4TCPMaxSynBacklog: between(128, 3_240_000, '`net.ipv4.tcp_max_syn_backlog`: the most half-open connections.'),
  netIpv4TCPMaxTwBuckets: between(8000, 1_440_000, '`net.ipv4.tcp_max_tw_buckets`: the most sockets in TIME-WAIT.'),
  netNetfilterNfConntrackBuckets: between(
    65_536,
    147_456,
    '`net.netfilter.nf_conntrack_buckets`: the size of the connection hash table.',
  ),
  netNetfilterNfConntrackMax: between(
    131_072,
    1_048_576,
    '`net.netfilter.nf_conntrack_max`: the most tracked connections.',
  ),
  vmMaxMapCount: between(65_530, 262_144, '`vm.max_map_count`: the most memory maps of one process.'),
  vmSwappiness: between(0, 100, '`vm.swappiness`: how readily memory is swapped out.'),
  vmVfsCachePressure: between(1, 500, '`vm.vfs_cache_pressure`: how readily directory and inode caches are freed.'),
  netIpv4TCPTwReuse: optional(flag, '`net.ipv4.tcp_tw_reuse`: reuse sockets in TIME-WAIT.'),
  netIpv4IPLocalPortRange: optional(
    text,
    '`net.ipv4.ip_local_port_range`: the first port (1024 to 60999), a space, and the last (32768 to 65000).',
  ),
});

export const linuxOSConfig = z.object({
  swapFileSizeMB: optional(integer.min(1), 'The size of a swap file. Needs `kubeletConfig.failSwapOn: false`.'),
  sysctls: optional(sysctls, 'Kernel settings.'),
  transparentHugePageEnabled: optional(z.enum(['always', 'madvise', 'never']), 'When the kernel uses huge pages.'),
  transparentHugePageDefrag: optional(
    z.enum(['always', 'defer', 'defer+madvise', 'madvise', 'never']),
    'When the kernel compacts memory to make huge pages.',
  ),
});
export type LinuxOSConfig = z.input<typeof linuxOSConfig>;
