# Generated from src/webhooks by make generate. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: capz-mutating-webhook-configuration
webhooks:
  - name: default.azurecluster.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /mutate-infrastructure-cluster-x-k8s-io-v1beta1-azurecluster
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azureclusters
  - name: default.azureclustertemplate.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /mutate-infrastructure-cluster-x-k8s-io-v1beta1-azureclustertemplate
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azureclustertemplates
  - name: default.azuremachine.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /mutate-infrastructure-cluster-x-k8s-io-v1beta1-azuremachine
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azuremachines
  - name: default.azuremachinetemplate.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /mutate-infrastructure-cluster-x-k8s-io-v1beta1-azuremachinetemplate
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azuremachinetemplates
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: capz-validating-webhook-configuration
webhooks:
  - name: validation.azurecluster.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta1-azurecluster
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azureclusters
  - name: validation.azureclustertemplate.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta1-azureclustertemplate
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azureclustertemplates
  - name: validation.azureclusteridentity.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta1-azureclusteridentity
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azureclusteridentities
  - name: validation.azuremachine.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta1-azuremachine
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azuremachines
  - name: validation.azuremachinetemplate.infrastructure.cluster.x-k8s.io
    admissionReviewVersions:
      - v1
      - v1beta1
    clientConfig:
      service:
        namespace: capz-system
        name: capz-webhook-service
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta1-azuremachinetemplate
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        operations:
          - CREATE
          - UPDATE
        resources:
          - azuremachinetemplates
