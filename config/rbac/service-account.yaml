# Federated credentials in Entra ID name this account, so it keeps CAPZ's name and namespace.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capz-manager
  namespace: capz-system
