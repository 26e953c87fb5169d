# Generated from src/api by make generate. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bases/infrastructure.cluster.x-k8s.io_azureclusters.yaml
  - bases/infrastructure.cluster.x-k8s.io_azureclustertemplates.yaml
  - bases/infrastructure.cluster.x-k8s.io_azureclusteridentities.yaml
  - bases/infrastructure.cluster.x-k8s.io_azuremachines.yaml
  - bases/infrastructure.cluster.x-k8s.io_azuremachinetemplates.yaml
