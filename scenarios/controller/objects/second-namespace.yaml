# A namespace beside the scenario's own, with one of each thing that can be referred to.
apiVersion: v1
kind: Namespace
metadata: {name: "${namespace}-b", labels: {guest-of: "${namespace}"}}
---
apiVersion: v1
kind: Service
metadata: {name: rates, namespace: "${namespace}-b"}
spec:
  ports: [{name: web, port: 8080}, {name: dns, port: 5353, protocol: UDP}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: rates, namespace: "${namespace}-b", labels: {kubernetes.io/service-name: rates}}
addressType: IPv4
ports: [{name: web, port: 8080}, {name: dns, port: 5353, protocol: UDP}]
endpoints: [{addresses: [192.0.2.11], conditions: {ready: true}}]
---
apiVersion: v1
kind: Secret
metadata: {name: certificate, namespace: "${namespace}-b"}
type: kubernetes.io/tls
stringData: {tls.crt: "${tls.crt}", tls.key: "${tls.key}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ca, namespace: "${namespace}-b"}
data: {ca.crt: "${tls.crt}"}
