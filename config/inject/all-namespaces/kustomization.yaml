# Patches the pods of every namespace that is not labelled vn-affinity-injection=disabled.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: MutatingWebhookConfiguration
      name: capstan-inject
    patch: |
      - op: replace
        path: /webhooks/0/namespaceSelector/matchExpressions/0
        value: { key: vn-affinity-injection, operator: NotIn, values: [disabled] }
