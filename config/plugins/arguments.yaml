# The patch before this one has put the manager first among the containers.
- op: test
  path: /spec/template/spec/containers/0/name
  value: manager
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --plugin-dir=/etc/capstan/plugins
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --plugin-config=/etc/capstan/config/plugins.yaml
