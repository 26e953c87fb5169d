# Mounts plugins, classifier scripts and their config into the manager's pod. Fill the three ConfigMaps from your own
# kustomization, with `behavior: merge`: see docs/plugins.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: capz-plugin-config
    namespace: capz-system
    files: [plugins.yaml]
  - name: capz-plugins
    namespace: capz-system
  # Scripts are read on every run, so a change of them needs no new pod.
  - name: capz-enc-scripts
    namespace: capz-system
    options:
      disableNameSuffixHash: true
patches:
  - path: mounts.yaml
    target:
      kind: Deployment
      name: capz-controller-manager
  # A strategic merge would replace the arguments whole.
  - path: arguments.yaml
    target:
      kind: Deployment
      name: capz-controller-manager
