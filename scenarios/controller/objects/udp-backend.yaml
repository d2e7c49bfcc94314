apiVersion: v1
kind: Service
metadata: {name: rates}
spec:
  ports: [{name: dns, port: 5353, protocol: UDP}]
---
# No pod is needed, since no request is sent. The address is one that is reserved for documentation.
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: rates
  labels: {kubernetes.io/service-name: rates}
addressType: IPv4
ports: [{name: dns, port: 5353, protocol: UDP}]
endpoints: [{addresses: [192.0.2.10], conditions: {ready: true}}]
