# From the project's root:
#   bin/capstan plugins --plugin-dir examples/plugins/bin --plugin-config examples/plugins/plugins.yaml
plugins:
  - name: cost-center.ts
    failurePolicy: Fail
    config:
      fallback: platform
  - name: teams.py
    config:
      byNamespace:
        shop: retail
  - name: puppet-enc
    config:
      directory: examples/plugins/enc

# No other parameter leaves the manager.
publish:
  labels: [rack]
  tags: [rack, team]
