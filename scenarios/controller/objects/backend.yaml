apiVersion: v1
kind: Service
metadata: {name: rates}
spec:
  ports: [{name: web, port: 8080}]
---
# No pod is needed, since no request is sent. The address is one that is reserved for documentation.
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: rates
  labels: {kubernetes.io/service-name: rates}
addressType: IPv4
ports: [{name: web, port: 8080}]
endpoints: [{addresses: [192.0.2.10], conditions: {ready: true}}]
