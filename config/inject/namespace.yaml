apiVersion: v1
kind: Namespace
metadata:
  name: capstan-inject
  labels:
    pod-security.kubernetes.io/enforce: restricted
    vn-affinity-injection: disabled
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capstan-inject
  namespace: capstan-inject
automountServiceAccountToken: false
