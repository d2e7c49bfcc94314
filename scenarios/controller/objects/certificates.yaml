apiVersion: v1
kind: Secret
metadata: {name: certificate}
type: kubernetes.io/tls
stringData: {tls.crt: "${tls.crt}", tls.key: "${tls.key}"}
---
apiVersion: v1
kind: Secret
metadata: {name: malformed}
type: kubernetes.io/tls
stringData: {tls.crt: not a certificate, tls.key: not a key}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ca}
data: {ca.crt: "${tls.crt}"}
