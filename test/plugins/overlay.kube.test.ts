import { basename, dirname } from 'node:path';
import { expect, test } from 'vitest';
import { sharedControlPlane } from '../support/control-plane.ts';
import { kustomize } from './kustomize.ts';

const labels = { app: 'manager' };
const base = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'capz-controller-manager', namespace: 'capz-system' },
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        containers: [
          { name: 'sidecar', image: 'proxy' },
          {
            name: 'manager',
            image: 'capstan',
            args: ['--leader-elect'],
            volumeMounts: [{ name: 'cert', mountPath: '/c' }],
          },
        ],
        volumes: [{ name: 'cert', secret: { secretName: 'cert' } }],
      },
    },
  },
};

test("the component mounts a user's plugins, scripts and config where the manager's new flags point", async () => {
  const controlPlane = await sharedControlPlane();
  const files = { 'capz-plugin-config': 'plugins.yaml', 'capz-plugins': 'teams.py', 'capz-enc-scripts': '10-roles' };
  const configMapGenerator = Object.entries(files).map(([name, file]) => ({
    name,
    namespace: 'capz-system',
    files: [file],
  }));
  const objects = kustomize(
    { resources: ['base.json'], components: ['config/plugins'], configMapGenerator },
    { 'base.json': JSON.stringify(base), 'plugins.yaml': 'config', 'teams.py': 'plugin', '10-roles': 'script' },
  );
  const deployment = objects.find(({ kind }) => kind === 'Deployment');
  const { containers, volumes } = deployment.spec.template.spec;
  const { args, volumeMounts } = containers.find(({ name }: any) => name === 'manager');
  const mountedAt = (path: string) => {
    const mount = volumeMounts.find(({ mountPath }: any) => mountPath === path);
    const { name, defaultMode } = volumes.find((volume: any) => volume.name === mount.name).configMap;
    return { files: objects.find(({ metadata }) => metadata.name === name).data, defaultMode };
  };

  const flags = Object.fromEntries(args.map((arg: string) => arg.split('=')));
  expect(Object.keys(flags)).toEqual(['--leader-elect', '--plugin-dir', '--plugin-config']);
  expect(volumeMounts).toContainEqual({ name: 'cert', mountPath: '/c' });
  expect(mountedAt(flags['--plugin-dir'])).toEqual({ files: { 'teams.py': 'plugin' }, defaultMode: 0o555 });
  expect(mountedAt(dirname(flags['--plugin-config'])).files).toEqual({
    [basename(flags['--plugin-config'])]: 'config',
  });
  expect(mountedAt('/etc/capstan/enc')).toEqual({ files: { '10-roles': 'script' }, defaultMode: 0o555 });

  const items = objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, namespace: controlPlane.namespace },
  }));
  const input = { apiVersion: 'v1', kind: 'List', items };
  expect(await controlPlane.kubectl(['create', '--dry-run=server', '-f', '-'], { input })).toContain('deployment');
});
