# A ten-year CA of the webhook's own, so that the API server's trust outlasts each renewal of the serving certificate.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self-signed
  namespace: capstan-inject
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: ca
  namespace: capstan-inject
spec:
  isCA: true
  commonName: capstan-inject-ca
  duration: 87600h
  secretName: ca
  privateKey:
    rotationPolicy: Never
  issuerRef:
    name: self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: ca
  namespace: capstan-inject
spec:
  ca:
    secretName: ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving
  namespace: capstan-inject
spec:
  dnsNames: [capstan-inject.capstan-inject.svc]
  secretName: serving
  issuerRef:
    name: ca
