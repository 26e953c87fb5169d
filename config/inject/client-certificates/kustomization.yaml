# Answers only callers with a certificate from the cluster's request-header CA. An API server sends none unless its
# admission configuration says so.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - role-binding.yaml
patches:
  - target:
      kind: Deployment
      name: capstan-inject
    patch: |
      - op: add
        path: /spec/template/spec/automountServiceAccountToken
        value: true
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --client-ca-from-cluster
