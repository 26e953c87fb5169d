apiVersion: v1
kind: Service
metadata:
  name: capstan-inject
  namespace: capstan-inject
spec:
  selector:
    app.kubernetes.io/name: capstan-inject
  ports:
    - port: 443
      targetPort: https
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: capstan-inject
  annotations:
    cert-manager.io/inject-ca-from: capstan-inject/serving
webhooks:
  - name: inject.capstan.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    # A pod that misses the patch still runs, on a VM.
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        namespace: capstan-inject
        name: capstan-inject
        port: 443
        path: /inject
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
    namespaceSelector:
      matchExpressions:
        - { key: vn-affinity-injection, operator: In, values: [enabled] }
        - { key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, capstan-inject] }
    objectSelector:
      matchExpressions:
        - { key: vn-affinity-injection, operator: NotIn, values: [disabled] }
