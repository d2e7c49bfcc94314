apiVersion: v1
kind: ConfigMap
metadata: {name: ca}
data: {ca.crt: "${tls.crt}"}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: rates}
spec:
  targetRefs: [{group: "", kind: Service, name: rates}]
  validation: {hostname: rates.example.com, caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}
